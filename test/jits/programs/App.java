public class App {
    static double settle(int rounds) {
        double sum = 0;
        for (int i = 0; i < rounds; i++)
            sum += Math.sqrt(sum + i);
        return sum;
    }

    public static void main(String[] arguments) {
        double total = 0;
        for (int i = 0; i < 100; i++)
            total += settle(1000000);
        System.out.println(total > 0);
    }
}
