//! pass^k (Yao et al., tau-bench, 2024) and pass@k (Chen et al., 2021), without bias.

use crate::Counts;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reliability {
    /// The chance that all of k trials of a case pass.
    pub pass_hat_k: f64,
    /// The chance that at least one does.
    pub pass_at_k: f64,
    /// How many cases had the k trials that this takes.
    pub cases: u64,
}

/// The means over cases for k = 1, 2, ..., up to the most trials that any case has.
pub fn reliability(cases: &[Counts]) -> Vec<Reliability> {
    let most_trials = cases.iter().map(|case| case.trials).max().unwrap_or(0);
    let nothing = Reliability { pass_hat_k: 0.0, pass_at_k: 0.0, cases: 0 };
    let mut curve = vec![nothing; most_trials as usize];
    for &Counts { passes, trials } in cases {
        // C(a, k) / C(n, k) gains the factor (a - i) / (n - i) as k goes from i to i + 1.
        let (mut all_pass, mut all_fail) = (1.0, 1.0);
        for (point, i) in curve.iter_mut().zip(0..trials) {
            all_pass *= passes.saturating_sub(i) as f64 / (trials - i) as f64;
            all_fail *= (trials - passes).saturating_sub(i) as f64 / (trials - i) as f64;
            point.pass_hat_k += all_pass;
            point.pass_at_k += 1.0 - all_fail;
            point.cases += 1;
        }
    }
    for point in &mut curve {
        point.pass_hat_k /= point.cases as f64;
        point.pass_at_k /= point.cases as f64;
    }
    curve
}
