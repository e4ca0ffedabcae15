fn deepest_nesting(text: &str) -> i32 {
    let (mut depth, mut deepest) = (0, 0);
    for i in 0..text.chars().count() {
        let next = text.chars().nth(i).unwrap(); // fault in deepest_nesting, calling nth
        depth += (next == '(') as i32 - (next == ')') as i32;
        deepest = deepest.max(depth);
    }
    deepest
}

fn main() {
    let text = "(é (b c) (d (ü)))".repeat(5000);
    println!("{}", deepest_nesting(&text));
}
