//! Fits a conversation to a template that has no system role, or insists on alternating turns.

use rehearsal_core::Role;

use super::template::Template;
use super::tools::Turn;

/// The least changed turns that the template takes without leaving one out. If there are none,
/// the turns as they are, so that its own refusal reaches the user.
pub fn fitted(turns: &[Turn], template: &Template) -> Vec<Turn> {
    let changed = [true, false].into_iter().map(|keeps_system| alternating(turns, keeps_system));
    let mut shapes = std::iter::once(turns.to_vec()).chain(changed);
    shapes.find(|shape| shows_all(shape, template)).unwrap_or_else(|| turns.to_vec())
}

/// The user and the assistant in turn, the user first. System messages become the user's, except
/// those at the start if `keeps_system`.
fn alternating(turns: &[Turn], keeps_system: bool) -> Vec<Turn> {
    let kept = turns.iter().take_while(|(role, _)| keeps_system && *role == Role::System).count();
    let mut fitted: Vec<Turn> = Vec::new();
    for (at, (role, text)) in turns.iter().enumerate() {
        let role = if *role == Role::System && at >= kept { Role::User } else { *role };
        match fitted.last_mut() {
            Some((last, earlier)) if *last == role => earlier.extend(["\n\n", text]),
            None | Some((Role::System, _)) if role == Role::Assistant => {
                fitted.extend([(Role::User, String::new()), (role, text.clone())]);
            }
            _ => fitted.push((role, text.clone())),
        }
    }
    fitted
}

/// Tries the roles with numbered texts, since a template may edit the real ones.
fn shows_all(turns: &[Turn], template: &Template) -> bool {
    const PROBE: &str = "Probe number ";
    let numbered = turns.iter().enumerate().map(|(at, (role, _))| (*role, format!("{PROBE}{at}.")));
    template.render(&Vec::from_iter(numbered), &[], true).is_ok_and(|text| {
        let numbers = text.split(PROBE).skip(1).filter_map(|rest| rest.split_once('.'));
        let shown: std::collections::HashSet<_> = numbers.map(|(number, _)| number).collect();
        shown.len() == turns.len()
    })
}
