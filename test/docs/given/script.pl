my $sum = 0;
$sum += sqrt for 1 .. 1_000_000;
print "$sum\n";
