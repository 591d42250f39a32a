//! Conversions and arithmetic in a kernel give the float that is nearest to the exact result.

use fastrand::Rng;

use super::exact::{DOUBLE, Exact, Format, HALF, SINGLE};
use super::{assert_computes, integers_around_ties};

/// Converts ties between two floats of the format `to`, and their neighbours, from the wider format `from`.
#[track_caller]
fn assert_narrows(expression: &str, from: Format, to: Format) {
    let mut random = Rng::with_seed(1);
    let mut below_ties = vec![0, 1, to.infinity() - 1];
    below_ties.extend((0..300).map(|_| random.u64(..to.infinity())));

    let mut cases = Vec::new();
    for below in below_ties {
        let tie = from.nearest(to.tie_above(below));
        for bits in [tie - 1, tie, tie + 1] {
            cases.extend([[bits], [bits | from.sign_bit()]]);
        }
    }
    assert_computes(expression, &cases, |[a]| to.nearest(from.exact(a)));
}

#[test]
fn a_conversion_between_floats_is_rounded_once() {
    assert_narrows("float16BitsToUint16(float16_t(D(a)))", DOUBLE, HALF);
    assert_narrows("float16BitsToUint16(float16_t(F(a)))", SINGLE, HALF);
    assert_narrows("packHalf2x16(vec2(F(a), 0))", SINGLE, HALF);
    assert_narrows("floatBitsToUint(float(D(a)))", DOUBLE, SINGLE);
}

#[test]
fn a_conversion_from_an_integer_is_rounded_once() {
    let mut integers = integers_around_ties();
    // These are two ties between halves, the two sides of their overflow, and the largest integer.
    integers.extend([2049, 2051, 65519, 65520, u64::MAX]);

    let cases: Vec<_> = integers.iter().map(|&integer| [integer]).collect();
    assert_computes("floatBitsToUint(float(a))", &cases, |[a]| SINGLE.nearest(Exact::integer(a)));
    assert_computes("float16BitsToUint16(float16_t(a))", &cases, |[a]| HALF.nearest(Exact::integer(a)));
    assert_computes("doubleBitsToUint64(double(a))", &cases, |[a]| DOUBLE.nearest(Exact::integer(a)));

    let negated: Vec<_> = integers.iter().map(|integer| [integer.wrapping_neg()]).collect();
    assert_computes("floatBitsToUint(float(int64_t(a)))", &negated, |[a]| SINGLE.nearest(Exact::integer(a as i64)));
}

fn random_halves<const INPUTS: usize>(seed: u64) -> Vec<[u64; INPUTS]> {
    let mut random = Rng::with_seed(seed);
    (0..2000).map(|_| std::array::from_fn(|_| HALF.random(&mut random))).collect()
}

#[track_caller]
fn assert_operator_on_halves(operator: &str, exact_result: fn(Exact, Exact) -> Exact) {
    let expression = format!("float16BitsToUint16(H(a) {operator} H(b))");
    assert_computes(&expression, &random_halves(3), |[a, b]| HALF.nearest(exact_result(HALF.exact(a), HALF.exact(b))));
}

#[test]
fn arithmetic_on_halves_is_rounded_once() {
    assert_operator_on_halves("+", Exact::plus);
    assert_operator_on_halves("*", Exact::times);
    assert_operator_on_halves("/", Exact::divided_by);
}

/// Operands of `fma` whose product is a tie, as that of 1.5 and an odd significand is. A tiny `addend` decides it.
fn products_on_ties(format: Format, addend: Exact) -> Vec<[u64; 3]> {
    let one_and_a_half = format.nearest(Exact { significand: 3, exponent: -1 });
    let addend = format.nearest(addend);
    let mut cases = Vec::new();
    for odd in (1..200).step_by(2) {
        let factor = format.nearest(Exact::integer((1 << format.fraction_bits) + odd));
        cases.extend([[one_and_a_half, factor, addend], [one_and_a_half, factor, addend | format.sign_bit()]]);
    }
    cases
}

fn fused_multiply_add(format: Format, case: [u64; 3]) -> u64 {
    let [a, b, c] = case.map(|bits| format.exact(bits));
    format.nearest(a.times(b).plus(c))
}

#[test]
fn a_fused_multiply_add_of_halves_is_rounded_once() {
    let mut cases = products_on_ties(HALF, Exact::power_of_two(-24));
    cases.extend(random_halves(4));
    assert_computes("float16BitsToUint16(fma(H(a), H(b), H(c)))", &cases, |case| fused_multiply_add(HALF, case));
}

#[test]
fn a_fused_multiply_add_of_singles_is_rounded_once() {
    let cases = products_on_ties(SINGLE, Exact::power_of_two(-40));
    assert_computes("floatBitsToUint(fma(F(a), F(b), F(c)))", &cases, |case| fused_multiply_add(SINGLE, case));
}
