use rehearsal_eval::without_near_duplicates;

#[test]
fn rewordings_of_a_word_or_so_are_dropped_in_any_script() {
    let items = [
        "Why do your shoes cost so much more than all the others?",
        "why do your SHOES cost so much more than all the rest",
        "Why do the soles of your shoes wear out?",
        "你们的鞋子为什么比别家贵这么多？",
        "你们的鞋子为什么比别家贵那么多",
        "Do you ship abroad",
    ];
    let kept = without_near_duplicates(
        items.map(str::to_owned).into(),
        &["Do you ship abroad?".to_owned()],
    );
    assert_eq!(kept, [items[0], items[2], items[3]]);
}
