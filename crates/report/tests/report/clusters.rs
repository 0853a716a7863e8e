use rehearsal_report::{blend, cluster, similarity};

/// Vectors scattered about one random direction for each size, with the kind of each, interleaved.
fn planted(sizes: &[usize], scatter: f32, seed: u64) -> (Vec<Vec<f32>>, Vec<usize>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut direction = || {
        let raw: Vec<_> = (0..96).map(|_| random.f32() - 0.5).collect();
        blend([(1.0, &raw[..])])
    };
    let centres: Vec<_> = sizes.iter().map(|_| direction()).collect();
    let turns = 0..sizes.iter().copied().max().unwrap_or(0);
    let kinds = turns.flat_map(|turn| (0..sizes.len()).filter(move |&kind| turn < sizes[kind]));
    kinds
        .map(|kind| (blend([(1.0, &centres[kind][..]), (scatter, &direction()[..])]), kind))
        .unzip()
}

#[test]
fn planted_groups_are_found_whatever_their_number_and_sizes() {
    let layouts: [&[usize]; 5] = [&[40], &[30, 4], &[9, 8, 7, 6, 5], &[1, 1, 1], &[900, 500, 200]];
    for (sizes, seed) in layouts.into_iter().zip(0..) {
        let (vectors, kinds) = planted(sizes, 0.8, seed);
        let found = cluster(&vectors, 8);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.members.len())), sizes);
        for group in &found {
            assert!(group.members.iter().all(|&member| kinds[member] == kinds[group.members[0]]));
            let centre = group.centre(&vectors);
            let nearness = group.members.iter().map(|&it| similarity(&vectors[it], &centre));
            assert!(nearness.is_sorted_by(|a, b| a + 1e-5 >= *b));
        }
        assert_eq!(found, cluster(&vectors, 8));
    }
}

#[test]
fn every_vector_is_in_one_group_and_the_limit_holds() {
    let (vectors, _) = planted(&[5; 9], 0.5, 7);
    for most in [0, 1, 4] {
        let found = cluster(&vectors, most);
        assert_eq!(found.len(), most.max(1));
        let mut members: Vec<_> = found.into_iter().flat_map(|it| it.members).collect();
        members.sort_unstable();
        assert_eq!(members, Vec::from_iter(0..45));
    }
}

#[test]
fn nothing_gives_no_group_and_near_copies_give_one() {
    assert_eq!(cluster(&[], 5), []);
    let copies = [vec![1.0, 0.0], vec![1.0, 0.0], vec![0.995, 0.1], vec![0.995, 0.1]];
    assert_eq!(cluster(&copies, 5).len(), 1);
    assert_eq!(cluster(&[vec![0.0; 2], vec![f32::NAN; 2]], 1)[0].members.len(), 2);
}
