//! Figures as every report writes them.

/// A count with its noun, such as `1 error` or `3 errors`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Never rounds to all or nothing what is not.
pub fn percent(share: f64) -> String {
    let is_extreme = share <= 0.0 || share >= 1.0;
    format!("{:.1}%", if is_extreme { share } else { share.clamp(0.001, 0.999) } * 100.0)
}

pub fn percent_range([low, high]: [f64; 2]) -> String {
    format!("{} to {}", percent(low), percent(high))
}

pub fn kappa_text(kappa: Option<f64>, interval: Option<[f64; 2]>) -> String {
    let range = interval.map(|it| format!(" ({})", kappa_range(it))).unwrap_or_default();
    kappa.map_or("undefined".to_owned(), |kappa| format!("{kappa:.2}{range}"))
}

pub fn kappa_range([low, high]: [f64; 2]) -> String {
    format!("{low:.2} to {high:.2}")
}
