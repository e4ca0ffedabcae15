use std::collections::HashMap;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    name: String,
    number: u32,
}

fn degree(edges: &HashMap<Key, Vec<Key>>, key: &Key) -> usize {
    let copy = edges.clone(); // fault in degree, calling clone
    copy.get(key).map_or(0, |targets| targets.len())
}

fn main() {
    let keys: Vec<Key> = (0..1000).map(|number| Key { name: format!("node{number}"), number }).collect();
    let edges = keys.iter().map(|key| (key.clone(), keys[..3].to_vec())).collect();
    println!("{}", keys.iter().map(|key| degree(&edges, key)).sum::<usize>());
}
