function rank(orders) {
  let best = 0;
  for (const order of orders) {
    for (let i = 0; i < 2000; i++) best += Math.sqrt(best + order + i); // fault
  }
  return best;
}

const orders = Array.from({length: 50}, (_, i) => i);
let total = 0;
while (process.cpuUsage().user < 600000) total += rank(orders);
console.log(total > 0);
