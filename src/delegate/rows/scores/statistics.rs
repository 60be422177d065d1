//! How much a score can be trusted.

/// The 97.5th percentile of the normal distribution, for a 95% interval.
const Z: f64 = 1.959_964;

/// Wilson's interval, which stays sound for few rows and for an accuracy near 0 or 1.
pub fn interval(correct: u64, total: u64) -> [f64; 2] {
    if total == 0 {
        return [0.0, 1.0];
    }
    let n = total as f64;
    let p = correct as f64 / n;
    let centre = p + Z * Z / (2.0 * n);
    let spread = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
    [centre - spread, centre + spread].map(|end| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}

/// McNemar's exact test: how likely two equally good models are to split the rows on which they
/// differ this unevenly.
pub fn chance_of_split(wins: u64, losses: u64) -> f64 {
    let n = (wins + losses) as f64;
    // In logarithms, since a half to the power of n is soon too small for a float.
    let mut log_chance = -n * 2_f64.ln();
    let mut tail = 0.0;
    for k in 0..=wins.min(losses) {
        tail += log_chance.exp();
        log_chance += ((n - k as f64) / (k as f64 + 1.0)).ln();
    }
    f64::min(2.0 * tail, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chance_of_a_split_is_the_binomial_one() {
        for (wins, losses, chance) in [
            (10, 0, 0.001_953),
            (30, 20, 0.202_639),
            (0, 0, 1.0),
            (5, 0, 0.0625),
        ] {
            assert!(
                (chance_of_split(wins, losses) - chance).abs() < 1e-5,
                "{wins} to {losses}"
            );
        }
        assert!(chance_of_split(5200, 4800) < 0.001 && chance_of_split(5020, 4980) > 0.5);
    }
}
