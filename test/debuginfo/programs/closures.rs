// Two closures of one function, and some of the standard library. Only its addresses are looked up.
use std::collections::BTreeMap;

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let steps: [Box<dyn Fn(usize) -> usize>; 2] =
        [Box::new(|n| (0..n).map(|i| i % 7).sum()), Box::new(|n| (1..n).filter(|i| n % i == 0).count())];
    let mut totals = BTreeMap::new();
    for word in &words {
        *totals.entry(word.clone()).or_insert(0) += steps[word.len() % 2](word.len());
    }
    println!("{:?}", totals);
}
