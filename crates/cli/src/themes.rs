//! A run's failures, grouped by what went wrong.

use clap::Args;
use console::style;
use rehearsal_app::{App, Result, ThemeExample, Themes};
use rehearsal_core::preview;

use crate::output::{Exit, Output, inert, note};
use crate::progress;

const CHECKS_SHOWN: usize = 3;

#[derive(Args)]
pub struct Options {
    /// A run's id, or `latest`
    run: String,
    /// Print this many examples of each theme. `--json` has them all
    #[arg(long, default_value_t = 3, value_name = "N")]
    examples: usize,
}

pub async fn themes(app: &App, output: Output, options: Options) -> Result<Exit> {
    if let Some(model) = app.themes_download(&options.run).await? {
        let megabytes = model.download_bytes.unwrap_or_default() as f64 / 1e6;
        note(&format!(
            "Themes need the local model {}, a download of {megabytes:.0} MB.",
            model.name
        ));
    }
    let themes = progress::follow(app.subscribe(), app.themes(&options.run)).await?;
    Ok(output.print(&themes, || text(&themes, options.examples)))
}

fn text(Themes { sentence, themes, leftovers, .. }: &Themes, examples: usize) -> String {
    let heading =
        |count: usize, title: &str| format!("\n{count:>4}  {}", style(inert(title)).bold());
    let mut lines = vec![sentence.clone()];
    for theme in themes {
        lines.push(heading(theme.examples.len(), &theme.title));
        let checks = theme.checks.iter().take(CHECKS_SHOWN);
        lines.extend(
            checks.map(|it| format!("      {} failed: {}", it.count, inert(&preview(&it.check)))),
        );
        if theme.checks.len() > CHECKS_SHOWN {
            lines.push(format!("      and {} more", theme.checks.len() - CHECKS_SHOWN));
        }
        lines.extend(theme.examples.iter().take(examples).map(example));
    }
    if !leftovers.is_empty() {
        lines.push(heading(leftovers.len(), "Leftovers, which fit no theme"));
        lines.extend(leftovers.iter().take(examples).map(example));
    }
    lines.join("\n")
}

fn example(ThemeExample { conversation, case, check, reason, reply, .. }: &ThemeExample) -> String {
    let why = if reason.is_empty() { check } else { reason };
    let (case, why) = (preview(case), preview(why));
    inert(&format!("      - {case} ({conversation}): {why}\n        reply: {reply}"))
}
