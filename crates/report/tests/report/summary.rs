use rehearsal_core::Tally;
use rehearsal_report::{IntervalMethod, summarise};

fn tally(cluster: &str, passed: u64, failed: u64, errors: u64) -> Tally {
    Tally { cluster: cluster.to_owned(), passed, failed, errors, ..Tally::default() }
}

#[test]
fn errors_stay_out_of_both_sides_of_the_rate() {
    let summary = summarise(&[tally("a", 1, 0, 0), tally("b", 0, 1, 0), tally("c", 0, 0, 1)]);
    assert_eq!((summary.passed, summary.failed, summary.errors), (1, 1, 1));
    assert_eq!(summary.pass_rate, Some(0.5));
    assert_eq!(summary.interval_method, Some(IntervalMethod::Wilson));
    assert_eq!(summary.cases_at_k[&1], 2);
}

#[test]
fn errors_alone_give_no_rate_and_say_why() {
    let summary = summarise(&[tally("a", 0, 0, 3)]);
    assert_eq!((summary.pass_rate, summary.interval), (None, None));
    assert!(summary.pass_hat_k.is_empty());
    assert!(summary.interval_note.unwrap().contains("no rate"));
}

#[test]
fn personas_of_one_case_are_one_cluster_but_separate_for_reliability() {
    let tallies = [tally("a", 2, 0, 0), tally("a", 2, 0, 0), tally("b", 0, 2, 0)];
    let summary = summarise(&tallies);
    assert_eq!(summary.interval_method, Some(IntervalMethod::Clustered));
    assert!(summary.interval_note.unwrap().contains("only 2"));
    assert_eq!(summary.cases_at_k[&2], 3);
    assert!((summary.pass_hat_k[&2] - 2.0 / 3.0).abs() < 1e-12);
}

#[test]
fn the_trials_of_a_lone_case_get_wilsons_interval() {
    let summary = summarise(&[tally("a", 3, 2, 0)]);
    let [low, high] = summary.interval.unwrap();
    assert!((low - 0.230_724).abs() < 1e-6 && (high - 0.882_379).abs() < 1e-6);
    assert!(summary.interval_note.unwrap().contains("one case"));
}
