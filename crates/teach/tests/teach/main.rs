//! Teaching, on made-up views whose truth is known.

use fastrand::Rng;
use rehearsal_core::{Head, View, Views};
use rehearsal_teach::{DEPTHS, Example, teach};

/// How far apart passes and failures lie in the hidden states and in the readout.
#[derive(Clone, Copy)]
struct World {
    hidden: f32,
    readout: f32,
    pass_share: f32,
}

const LEARNABLE: World = World { hidden: 0.6, readout: 0.0, pass_share: 0.5 };

fn example(world: World, rng: &mut Rng) -> Example {
    let pass = rng.f32() < world.pass_share;
    let side = if pass { 1.0 } else { -1.0 };
    let mut noise = || (0..3).map(|_| 2.0 * rng.f32() - 1.0).sum::<f32>();
    // The offset and the one huge number are as in a real hidden state.
    let mut state =
        Vec::from_iter((0..40).map(|at| 7.0 + noise() + side * world.hidden * f32::from(at < 12)));
    state[39] *= 500.0;
    let hidden = DEPTHS.into_iter().flat_map(|depth| [View::Last(depth), View::Mean(depth)]);
    let mut views = Views::from_iter(hidden.map(|view| (view, state.clone())));
    views.insert(View::Signals, vec![noise(), noise(), noise(), 1.0]);
    views.insert(View::Readout, vec![noise() + side * world.readout]);
    Example { criterion: 0, conversation: rng.u64(..).to_string(), views, pass }
}

fn examples(world: World, count: usize, rng: &mut Rng) -> Vec<Example> {
    (0..count).map(|_| example(world, rng)).collect()
}

fn accuracy(heads: &[Head], examples: &[Example]) -> f64 {
    let passes = |it: &Example| heads[it.criterion].probability(&it.views).unwrap() > 0.5;
    examples.iter().filter(|it| passes(it) == it.pass).count() as f64 / examples.len() as f64
}

#[test]
fn the_reported_accuracy_is_that_on_new_examples() {
    let rng = &mut Rng::with_seed(1);
    let (unseen, mut gap) = (examples(LEARNABLE, 500, rng), 0.0);
    for _ in 0..20 {
        let lesson = teach(&examples(LEARNABLE, 40, rng));
        let found = accuracy(&lesson.heads.unwrap(), &unseen);
        assert!(found > 0.85 && lesson.plain_accuracy < 0.75, "{found}");
        gap += (lesson.accuracy - found) / 20.0;
    }
    assert!(gap.abs() < 0.03, "{gap}");
}

#[test]
fn noise_is_seldom_learnt_and_never_reported_as_skill() {
    let rng = &mut Rng::with_seed(2);
    let noise = World { hidden: 0.0, ..LEARNABLE };
    let lessons = Vec::from_iter((0..60).map(|_| teach(&examples(noise, 40, rng))));
    let learnt = lessons.iter().filter(|lesson| lesson.heads.is_some()).count();
    let reported = lessons.iter().map(|lesson| lesson.accuracy).sum::<f64>() / 60.0;
    for plain in lessons.iter().filter(|lesson| lesson.heads.is_none()) {
        assert!(plain.accuracy <= plain.plain_accuracy, "it answers as the plain judge");
    }
    assert!(learnt <= 6 && (reported - 0.5).abs() < 0.04, "{learnt} {reported}");
}

#[test]
fn a_good_plain_judge_is_not_made_worse() {
    let rng = &mut Rng::with_seed(3);
    let world = World { hidden: 0.0, readout: 3.0, ..LEARNABLE };
    let unseen = examples(world, 500, rng);
    for _ in 0..20 {
        let found = teach(&examples(world, 20, rng)).heads.map(|heads| accuracy(&heads, &unseen));
        assert!(found.is_none_or(|found| found > 0.9), "{found:?}");
    }
}

#[test]
fn rare_failures_are_still_caught() {
    let rng = &mut Rng::with_seed(4);
    let heads = teach(&examples(World { pass_share: 0.9, ..LEARNABLE }, 80, rng)).heads.unwrap();
    let caught = accuracy(&heads, &examples(World { pass_share: 0.0, ..LEARNABLE }, 300, rng));
    assert!(caught > 0.6, "{caught}");
}

#[test]
fn criteria_that_want_opposite_things_each_get_their_own_head() {
    let rng = &mut Rng::with_seed(5);
    let mut mixed = |count| {
        let opposite = |it: Example| Example { criterion: 1, pass: !it.pass, ..it };
        let mut all = examples(LEARNABLE, count, rng);
        all.extend(examples(LEARNABLE, count, rng).into_iter().map(opposite));
        all
    };
    let found = accuracy(&teach(&mixed(30)).heads.unwrap(), &mixed(200));
    assert!(found > 0.85, "{found}");
}

#[test]
fn probabilities_are_about_as_sure_as_they_are_right() {
    let rng = &mut Rng::with_seed(6);
    let world = World { hidden: 0.3, ..LEARNABLE };
    let heads = teach(&examples(world, 200, rng)).heads.unwrap();
    let unseen = examples(world, 1000, rng);
    let sureness = |it: &Example| 0.5 + (heads[0].probability(&it.views).unwrap() - 0.5).abs();
    let claimed = unseen.iter().map(sureness).sum::<f64>() / 1000.0;
    assert!((claimed - accuracy(&heads, &unseen)).abs() < 0.05, "{claimed}");
}

#[test]
fn a_plain_judge_that_ranks_well_but_passes_everything_is_put_right() {
    let rng = &mut Rng::with_seed(7);
    let mut lenient = |count| {
        let mut all = examples(World { hidden: 0.0, readout: 2.0, ..LEARNABLE }, count, rng);
        all.iter_mut().for_each(|it| it.views.get_mut(&View::Readout).unwrap()[0] += 3.5);
        all
    };
    let lesson = teach(&lenient(40));
    let found = accuracy(&lesson.heads.unwrap(), &lenient(500));
    assert!(lesson.plain_accuracy < 0.65 && found > 0.75, "{} {found}", lesson.plain_accuracy);
}
