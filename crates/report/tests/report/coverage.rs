//! How often each 95% interval holds the truth, in seeded simulations. `--nocapture` prints the
//! figures of docs/benchmarks.md.

use fastrand::Rng;
use rehearsal_core::Outcome;
use rehearsal_report::{
    CONFIDENCE, Confusion, Counts, paired, prediction_powered, rogan_gladen, wilson,
};

const DRAWS: u32 = 1000;

/// A chatbot that truly passes at `rate`, and its judge.
#[derive(Clone, Copy)]
struct World {
    rate: f64,
    sensitivity: f64,
    specificity: f64,
}

const WORLDS: [World; 4] = [
    World { rate: 0.5, sensitivity: 0.95, specificity: 0.95 },
    World { rate: 0.7, sensitivity: 0.9, specificity: 0.75 },
    World { rate: 0.7, sensitivity: 0.98, specificity: 0.3 },
    World { rate: 0.85, sensitivity: 0.95, specificity: 0.7 },
];

impl World {
    fn is_right(self, passes: bool, random: &mut Rng) -> bool {
        random.f64() < if passes { self.sensitivity } else { self.specificity }
    }

    fn sample(self, size: usize, random: &mut Rng) -> Confusion {
        let draw = |_| {
            let passes = random.f64() < self.rate;
            let verdict = passes == self.is_right(passes, random);
            (Outcome::from_pass(passes), Outcome::from_pass(verdict))
        };
        (0..size).map(draw).collect()
    }

    fn accuracy(self) -> f64 {
        self.rate * self.sensitivity + (1.0 - self.rate) * self.specificity
    }

    fn kappa(self) -> f64 {
        let judged = self.rate * self.sensitivity + (1.0 - self.rate) * (1.0 - self.specificity);
        let by_chance = self.rate * judged + (1.0 - self.rate) * (1.0 - judged);
        (self.accuracy() - by_chance) / (1.0 - by_chance)
    }
}

/// In each world and with each number of labels, at least `floor` of the intervals that are shown
/// must hold the truth.
#[track_caller]
fn check(
    name: &str,
    (sizes, draws, floor): (&[usize], u32, f64),
    truth: impl Fn(World) -> f64,
    interval: impl Fn(World, usize, &mut Rng) -> Option<[f64; 2]>,
) {
    let mut random = Rng::with_seed(7);
    let mut coverages = Vec::new();
    for (world, size) in WORLDS.iter().flat_map(|world| sizes.iter().map(|size| (*world, *size))) {
        let shown: Vec<_> = (0..draws).filter_map(|_| interval(world, size, &mut random)).collect();
        let hits = shown.iter().filter(|[low, high]| (*low..=*high).contains(&truth(world)));
        assert!(shown.len() > draws as usize / 10, "{name} is hardly ever shown");
        coverages.push(hits.count() as f64 / shown.len() as f64);
    }
    let mean = coverages.iter().sum::<f64>() / coverages.len() as f64;
    let lowest = coverages.iter().copied().fold(1.0, f64::min);
    println!("{name}, {sizes:?} labels: mean {mean:.3}, lowest {lowest:.3}");
    assert!(lowest >= floor && mean < 0.99, "{name}: {coverages:?}");
}

#[test]
fn the_intervals_of_agreement_hold_the_truth() {
    let plan = (&[20, 60, 200][..], DRAWS, 0.9);
    let of = |figure: fn(Confusion) -> Counts| {
        move |world: World, size, random: &mut Rng| {
            wilson(figure(world.sample(size, random)), CONFIDENCE)
        }
    };
    check("accuracy", plan, World::accuracy, of(Confusion::accuracy));
    check("sensitivity", plan, |it| it.sensitivity, of(Confusion::sensitivity));
    check("specificity", plan, |it| it.specificity, of(Confusion::specificity));
    check("kappa", plan, World::kappa, |world, size, random| {
        world.sample(size, random).kappa_interval()
    });
}

#[test]
fn corrected_rates_hold_the_truth_whenever_they_are_shown() {
    let plan = (&[60, 200][..], DRAWS, 0.88);
    check(
        "PPI++",
        plan,
        |it| it.rate,
        |world, size, random| {
            let rest = world.sample(500 - size, random).judged();
            let powered = prediction_powered(world.sample(size, random), rest)?;
            powered.has_enough_labels.then_some(powered.estimate.clipped().interval)
        },
    );
    check(
        "Rogan-Gladen",
        plan,
        |it| it.rate,
        |world, size, random| {
            let calibration = World { rate: 0.5, ..world }.sample(size, random);
            let estimate =
                rogan_gladen(world.sample(500, random).judged().rate()?, 500.0, calibration)?;
            let [low, high] = estimate.interval;
            (calibration.rarer_label() >= 10 && low < high).then_some([low, high])
        },
    );
}

#[test]
fn the_interval_of_a_difference_holds_the_truth() {
    let rival = |world| World { sensitivity: 0.85, specificity: 0.85, ..world };
    let truth = |world: World| world.accuracy() - rival(world).accuracy();
    let interval = |world: World, size, random: &mut Rng| {
        let gain = |_| {
            let passes = random.f64() < world.rate;
            f64::from(world.is_right(passes, random))
                - f64::from(rival(world).is_right(passes, random))
        };
        paired(&(0..size).map(gain).collect::<Vec<_>>())?.interval
    };
    check("difference, Student's t", (&[20], DRAWS, 0.88), truth, interval);
    // Each of these draws resamples 10,000 times.
    check("difference, bootstrap", (&[40], 50, 0.84), truth, interval);
}
