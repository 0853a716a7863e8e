//! Groups unit vectors, such as the embeddings of texts, without being told how many groups there are.
//!
//! Ward's method builds a tree over a sample, and Hartigan's method improves each cut of it. The cut
//! with the best mean silhouette gives the centres, and spherical k-means then places every vector.

/// The tree takes cubic time, so it is built over at most this many vectors.
const SAMPLE: usize = 400;
const ROUNDS: usize = 8;
/// Random cuts that are improved beside the tree's, which can be stuck with an early mistake.
const RESTARTS: usize = 6;
/// Added to a silhouette for each group. Texts often leave several cuts level, and a group that is
/// split misleads less than two that are mixed.
const FINER_BONUS: f32 = 0.003;
/// The mean silhouette that a cut needs, as a share of the vectors' mean similarity. So vectors that
/// are all alike stay one group unless they part clearly.
const LEAST_SILHOUETTE: f32 = 0.16;
/// Stands for the spread of a group of one, so that a vector far from all others may stay alone.
const LONE_SPREAD: f32 = 0.55;
/// Groups whose centres are this alike are one, however cleanly they part.
const SAME: f32 = 0.92;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cluster {
    /// Positions among the vectors, those nearest the centre first.
    pub members: Vec<usize>,
}

impl Cluster {
    /// The members' mean direction, of length 1.
    pub fn centre(&self, vectors: &[Vec<f32>]) -> Vec<f32> {
        blend(self.members.iter().map(|&member| (1.0, vectors[member].as_slice())))
    }
}

/// Puts each vector in one of at most `most` groups, the largest first. The same input gives the
/// same groups, and time and memory grow in step with it.
pub fn cluster(vectors: &[Vec<f32>], most: usize) -> Vec<Cluster> {
    let mut sample = Vec::from_iter(0..vectors.len());
    if sample.len() > SAMPLE {
        fastrand::Rng::with_seed(0).shuffle(&mut sample);
        sample.truncate(SAMPLE);
    }
    let mut clusters = best_cut(vectors, &sample, most);
    for _ in 0..ROUNDS {
        let moved = around(vectors, &clusters);
        if std::mem::replace(&mut clusters, moved) == clusters {
            break;
        }
    }
    for cluster in &mut clusters {
        let centre = cluster.centre(vectors);
        let nearness = |&member: &usize| (similarity(&vectors[member], &centre), member);
        let mut ranked: Vec<_> = cluster.members.iter().map(nearness).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        cluster.members = ranked.into_iter().map(|(_, member)| member).collect();
    }
    clusters.sort_by_key(|it| (std::cmp::Reverse(it.members.len()), it.members[0]));
    clusters
}

/// The cosine of two unit vectors.
pub fn similarity(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The direction of a weighted sum, of length 1 unless the parts cancel out.
pub fn blend<'a>(parts: impl IntoIterator<Item = (f32, &'a [f32])>) -> Vec<f32> {
    let mut sum = Vec::new();
    for (weight, part) in parts {
        sum.resize(sum.len().max(part.len()), 0.0);
        sum.iter_mut().zip(part).for_each(|(total, value)| *total += weight * value);
    }
    let length = similarity(&sum, &sum).sqrt().max(f32::EPSILON);
    sum.into_iter().map(|value| value / length).collect()
}

/// Gives each vector to the nearest of the groups' centres.
fn around(vectors: &[Vec<f32>], clusters: &[Cluster]) -> Vec<Cluster> {
    let centres: Vec<_> = clusters.iter().map(|it| it.centre(vectors)).collect();
    let mut moved = vec![Cluster { members: Vec::new() }; centres.len()];
    for (member, vector) in vectors.iter().enumerate() {
        let nearness = centres.iter().map(|centre| similarity(vector, centre)).enumerate();
        let nearest = nearness.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at);
        moved[nearest].members.push(member);
    }
    moved.retain(|it| !it.members.is_empty());
    moved
}

fn best_cut(vectors: &[Vec<f32>], sample: &[usize], most: usize) -> Vec<Cluster> {
    let mut distances = vec![vec![0.0; sample.len()]; sample.len()];
    for (a, b) in pairs(sample.len()) {
        let distance = (1.0 - similarity(&vectors[sample[a]], &vectors[sample[b]])).max(0.0);
        (distances[a][b], distances[b][a]) = (distance, distance);
    }
    let mut tree =
        Tree { groups: (0..sample.len()).map(|at| vec![at]).collect(), costs: distances.clone() };
    let total: f32 = pairs(sample.len()).map(|(a, b)| 1.0 - distances[a][b]).sum();
    let least = LEAST_SILHOUETTE * total / pairs(sample.len()).count().max(1) as f32;
    let mut random = fastrand::Rng::with_seed(0);
    let mut best = (0.0, vec![Cluster { members: sample.to_vec() }]);
    while tree.groups.len() > 1 {
        if tree.groups.len() <= most {
            let groups = best_like(&tree.groups, &distances, &mut random);
            let named = |group: &Vec<usize>| Cluster {
                members: group.iter().map(|&at| sample[at]).collect(),
            };
            let cut: Vec<_> = groups.iter().map(named).collect();
            let silhouette = silhouette(&groups, &distances);
            let score = silhouette + FINER_BONUS * groups.len() as f32;
            if silhouette >= least && score >= best.0 && are_distinct(vectors, &cut) {
                best = (score, cut);
            }
        }
        tree.join_cheapest();
    }
    best.1
}

/// The tightest cut that can be found with as many groups as this one.
fn best_like(
    cut: &[Vec<usize>],
    distances: &[Vec<f32>],
    random: &mut fastrand::Rng,
) -> Vec<Vec<usize>> {
    let mut best = tightened(cut, distances);
    let mut order = Vec::from_iter(0..distances.len());
    for _ in 0..RESTARTS {
        random.shuffle(&mut order);
        let deal = |hand| order.iter().copied().skip(hand).step_by(cut.len()).collect();
        let other = tightened(&Vec::from_iter((0..cut.len()).map(deal)), distances);
        if other.0 > best.0 {
            best = other;
        }
    }
    best.1
}

/// Moves one vector at a time to the group where it adds most. Returns the summed lengths of the
/// groups' sums, which grows with their tightness, and the groups, of which none is emptied.
fn tightened(cut: &[Vec<usize>], distances: &[Vec<f32>]) -> (f32, Vec<Vec<usize>>) {
    let mut groups = cut.to_vec();
    // For each group, the dot product of its sum with each vector, and with itself.
    let pull = |group: &Vec<usize>| -> Vec<f32> {
        distances.iter().map(|row| group.iter().map(|&it| 1.0 - row[it]).sum()).collect()
    };
    let mut pulls: Vec<_> = groups.iter().map(pull).collect();
    let square = |(group, pull): (&Vec<usize>, &Vec<f32>)| group.iter().map(|&it| pull[it]).sum();
    let mut squares: Vec<f32> = groups.iter().zip(&pulls).map(square).collect();
    for _ in 0..ROUNDS {
        let places = groups.iter().enumerate();
        let places: Vec<_> =
            places.flat_map(|(at, it)| it.iter().map(move |&it| (it, at))).collect();
        for (member, from) in places {
            let without = (squares[from] - 2.0 * pulls[from][member] + 1.0).max(0.0);
            let with = |to: usize| (squares[to] + 2.0 * pulls[to][member] + 1.0).max(0.0);
            let gain = |to: usize| with(to).sqrt() - squares[to].sqrt();
            let others = (0..groups.len()).filter(|to| *to != from && groups[from].len() > 1);
            let to = others.max_by(|a, b| gain(*a).total_cmp(&gain(*b)));
            let loss = squares[from].sqrt() - without.sqrt();
            let Some(to) = to.filter(|to| gain(*to) > loss) else { continue };
            (squares[to], squares[from]) = (with(to), without);
            for (other, distance) in distances[member].iter().enumerate() {
                pulls[from][other] -= 1.0 - distance;
                pulls[to][other] += 1.0 - distance;
            }
            groups[from].retain(|it| *it != member);
            groups[to].push(member);
        }
    }
    (squares.into_iter().map(f32::sqrt).sum(), groups)
}

struct Tree {
    groups: Vec<Vec<usize>>,
    /// What joining two groups would add to the spread.
    costs: Vec<Vec<f32>>,
}

impl Tree {
    fn join_cheapest(&mut self) {
        let Self { groups, costs } = self;
        let cheapest =
            pairs(groups.len()).min_by(|x, y| costs[x.0][x.1].total_cmp(&costs[y.0][y.1]));
        let Some((a, b)) = cheapest else { return };
        // The Lance-Williams update for Ward's method.
        let (of_a, of_b, between) = (groups[a].len() as f32, groups[b].len() as f32, costs[a][b]);
        for (other, group) in groups.iter().enumerate().filter(|(at, _)| ![a, b].contains(at)) {
            let size = group.len() as f32;
            let apart = (of_a + size) * costs[a][other] + (of_b + size) * costs[b][other];
            let cost = (apart - size * between) / (of_a + of_b + size);
            (costs[a][other], costs[other][a]) = (cost, cost);
        }
        let joined = groups.swap_remove(b);
        groups[a].extend(joined);
        costs.swap_remove(b);
        for row in costs {
            row.swap_remove(b);
        }
    }
}

/// How much nearer a vector is to its own group than to the next, on average, from -1 to 1.
fn silhouette(groups: &[Vec<usize>], distances: &[Vec<f32>]) -> f32 {
    let mut sum = 0.0;
    for (own, group) in groups.iter().enumerate() {
        for &member in group {
            let total = |to: &[usize]| to.iter().map(|&it| distances[member][it]).sum::<f32>();
            let within = match group.len() {
                1 => LONE_SPREAD,
                size => total(group) / (size - 1) as f32,
            };
            let others = groups.iter().enumerate().filter(|(at, _)| *at != own);
            let next = others.map(|(_, it)| total(it) / it.len() as f32).fold(f32::MAX, f32::min);
            sum += (next - within) / next.max(within).max(f32::EPSILON);
        }
    }
    sum / distances.len() as f32
}

fn are_distinct(vectors: &[Vec<f32>], cut: &[Cluster]) -> bool {
    let centres: Vec<_> = cut.iter().map(|it| it.centre(vectors)).collect();
    pairs(centres.len()).all(|(a, b)| similarity(&centres[a], &centres[b]) < SAME)
}

/// Each pair of positions once, the lower first.
fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}
