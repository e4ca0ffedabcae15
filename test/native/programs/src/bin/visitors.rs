struct Log {
    visitors: Vec<String>,
}

impl Log {
    fn visit(&mut self, name: String) {
        if !self.visitors.contains(&name) { // fault in visit, calling contains
            self.visitors.push(name);
        }
    }
}

fn main() {
    let mut log = Log { visitors: Vec::new() };
    for i in 0..30_000u64 {
        log.visit(format!("visitor-{}", i * 7919 % 9001));
    }
    println!("{}", log.visitors.len());
}
