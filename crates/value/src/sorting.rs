use std::cmp::Ordering;

/// A stable sort with one copy of its code for all types. Each use of the slice's own sort adds 5 kB to the page.
pub fn sort_by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    if items.is_sorted_by(|a, b| order(a, b).is_le()) {
        return;
    }
    for (a, b) in swaps(items.len(), &|a, b| order(&items[a], &items[b])).into_iter().enumerate() {
        items.swap(a, b);
    }
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn swaps(count: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sorted: Vec<_> = (0..count).collect();
    let (mut place_of, mut item_at) = (sorted.clone(), sorted.clone());
    sorted.sort_by(|a, b| order(*a, *b));
    for (place, wanted) in sorted.iter_mut().enumerate() {
        let (from, displaced) = (place_of[*wanted], item_at[place]);
        (place_of[displaced], item_at[from], *wanted) = (from, displaced, from);
    }
    sorted
}

#[test]
fn it_agrees_with_the_standard_stable_sort() {
    for count in 0..200_usize {
        let mut items: Vec<_> = (0..count).map(|index| (index * 7919 % 13, index)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        sort_by_key(&mut items, |item| item.0);
        assert_eq!(items, expected);
    }
}
