//! Predicts a block's header from its tokens. It breaks each tie as zlib does, since most encoders descend from that.

use super::bits::LONGEST_CODE;
use super::blocks::{END_OF_BLOCK, LENGTH_ORDER, Token};

/// The lengths of the literals' codes and of the distances'. `plain` has the block's bytes.
pub(super) fn lengths(tokens: &[Token], plain: &[u8]) -> [Vec<u8>; 2] {
    let (mut literals, mut distances, mut at) = ([0; 286], [0; 30], 0);
    literals[END_OF_BLOCK] = 1;
    for token in tokens {
        literals[token.length_symbol(plain[at]).0] += 1;
        token.distance_symbol().into_iter().for_each(|(symbol, _)| distances[symbol] += 1);
        at += usize::from(token.len);
    }
    [huffman(&literals, LONGEST_CODE), huffman(&distances, LONGEST_CODE)]
}

/// Lists of lengths as runs, in the form of [`Header::runs`](super::blocks::Header::runs).
pub(super) fn runs(lists: [&[u8]; 2]) -> Vec<u8> {
    let mut runs = Vec::new();
    for same in lists.into_iter().flat_map(|lengths| lengths.chunk_by(|a, b| a == b)) {
        let (length, mut left) = (same[0], same.len());
        if length != 0 {
            runs.extend([length, 0]);
            left -= 1;
        }
        while left >= 3 {
            let (symbol, least, most) = match (length, left) {
                (1.., _) => (16, 3, 6),
                (0, ..=10) => (17, 3, 10),
                (0, _) => (18, 11, 138),
            };
            runs.extend([symbol, (left.min(most) - least) as u8]);
            left -= left.min(most);
        }
        runs.extend([length, 0].repeat(left));
    }
    runs
}

/// The lengths of the runs' own codes, as a header lists them.
pub(super) fn run_codes(runs: &[u8]) -> Vec<u8> {
    let mut counts = [0; 19];
    runs.iter().step_by(2).for_each(|&symbol| counts[usize::from(symbol) % 19] += 1);
    let lengths = huffman(&counts, 7);
    let mut listed = Vec::from(LENGTH_ORDER.map(|symbol| lengths.get(symbol).copied().unwrap_or(0)));
    while listed.len() > 4 && listed.last() == Some(&0) {
        listed.pop();
    }
    listed
}

struct Node {
    /// How often its symbols occur, and then its height. The lowest are joined first.
    rank: (u32, u8),
    parent: usize,
    depth: usize,
}

/// The length of each symbol's code, up to the last symbol that has one.
fn huffman(counts: &[u32], longest: usize) -> Vec<u8> {
    let mut nodes = Vec::from_iter(counts.iter().map(|&count| Node { rank: (count, 0), parent: 0, depth: 0 }));
    let mut heap = Vec::from_iter((0..counts.len()).filter(|&symbol| counts[symbol] > 0));
    // A code needs two symbols.
    while heap.len() < 2 {
        let filler = heap.first().map_or(0, |&only| if only < 2 { only + 1 } else { 0 });
        nodes[filler].rank.0 = 1;
        heap.push(filler);
    }
    let symbols = heap.iter().max().map_or(0, |last| last + 1);
    (0..heap.len() / 2).rev().for_each(|place| sink(&mut heap, place, &nodes));
    let mut joined = Vec::new();
    while heap.len() > 1 {
        let first = heap.swap_remove(0);
        sink(&mut heap, 0, &nodes);
        let second = std::mem::replace(&mut heap[0], nodes.len());
        let (a, b) = (nodes[first].rank, nodes[second].rank);
        (nodes[first].parent, nodes[second].parent) = (nodes.len(), nodes.len());
        nodes.push(Node { rank: (a.0 + b.0, a.1.max(b.1).wrapping_add(1)), parent: 0, depth: 0 });
        sink(&mut heap, 0, &nodes);
        joined.extend([first, second]);
    }

    let (mut per_length, mut too_deep) = ([0_usize; LONGEST_CODE + 1], 0_usize);
    for &node in joined.iter().rev() {
        let depth = nodes[nodes[node].parent].depth + 1;
        nodes[node].depth = depth.min(longest);
        too_deep += usize::from(depth > longest);
        per_length[depth.min(longest)] += usize::from(node < counts.len());
    }
    if too_deep > 0 {
        // Each round moves a shorter code one down, which makes room for one of those that were too long.
        for _ in 0..too_deep.div_ceil(2) {
            let Some(length) = (1..longest).rev().find(|&length| per_length[length] > 0) else { break };
            per_length[length] -= 1;
            per_length[length + 1] += 2;
            per_length[longest] = per_length[longest].saturating_sub(1);
        }
        let lengths = (1..=longest).rev().flat_map(|length| std::iter::repeat_n(length, per_length[length]));
        let leaves = joined.iter().filter(|&&node| node < counts.len());
        leaves.zip(lengths).for_each(|(&leaf, length)| nodes[leaf].depth = length);
    }
    nodes[..symbols].iter().map(|node| node.depth as u8).collect()
}

/// Moves a node down a binary heap to its place.
fn sink(heap: &mut [usize], mut place: usize, nodes: &[Node]) {
    while let Some(&left) = heap.get(2 * place + 1) {
        let goes_right = heap.get(2 * place + 2).is_some_and(|&right| nodes[right].rank <= nodes[left].rank);
        let child = 2 * place + 1 + usize::from(goes_right);
        if nodes[heap[place]].rank <= nodes[heap[child]].rank {
            return;
        }
        heap.swap(place, child);
        place = child;
    }
}
