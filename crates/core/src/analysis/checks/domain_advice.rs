//! The words for arithmetic whose operands are outside its domain.

use crate::kernel::{DomainFault, Standard};

pub struct DomainAdvice {
    /// It follows "the result of".
    pub name: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
}

pub fn advise(fault: DomainFault, standard: Standard) -> DomainAdvice {
    let advice = advise_if_undefined(fault);
    let why = match (fault, standard) {
        (DomainFault::DivisionByZero { is_signed: false }, Standard::Hlsl) => {
            "Direct3D gives all ones for it, and Vulkan leaves it undefined."
        }
        (DomainFault::Power, Standard::Hlsl) => "On a GPU, `pow` of a negative base gives NaN, whatever the exponent.",
        (DomainFault::FloatOutOfRange, Standard::Hlsl) => {
            "Direct3D gives the nearest integer of the type, or 0 for a NaN. Vulkan leaves it undefined."
        }
        (DomainFault::OversizedShift, Standard::Hlsl) => {
            "HLSL takes the amount modulo the width, so `1 << 32` is 1, and not 0."
        }
        (DomainFault::ReversedClamp, Standard::Wgsl) => {
            "WGSL lets a device give either the upper edge or the median of the three values."
        }
        _ => advice.why,
    };
    DomainAdvice { why, ..advice }
}

fn advise_if_undefined(fault: DomainFault) -> DomainAdvice {
    match fault {
        DomainFault::DivisionByZero { .. } => DomainAdvice {
            name: "a division by zero",
            why: "An integer division by zero is undefined, and devices give different numbers.",
            fix: "Test the divisor first, or divide by `max(divisor, 1)`.",
        },
        DomainFault::QuotientOverflow => DomainAdvice {
            name: "a division that overflows",
            why: "The lowest integer divided by -1 does not fit its type, so the result is undefined.",
            fix: "Treat that pair apart, or use a wider type.",
        },
        DomainFault::NegativeRemainder => DomainAdvice {
            name: "`%` with a negative operand",
            why: "GLSL leaves it undefined, and devices disagree on its sign and even its size.",
            fix: "Add a multiple of the divisor first, so that both operands are positive.",
        },
        DomainFault::Power => DomainAdvice {
            name: "`pow` of a base that is not positive",
            why: "Devices compute `pow(x, y)` as `exp2(y * log2(x))`, so a negative base or `pow(0, 0)` is undefined.",
            fix: "Multiply out a whole power, as in `x * x`, or keep the base positive with `abs` or `max`.",
        },
        DomainFault::FloatOutOfRange => DomainAdvice {
            name: "a conversion of a float that does not fit its integer",
            why: "Such a conversion is undefined: some devices saturate, and others wrap.",
            fix: "Clamp the float before it is converted, and not the integer afterwards.",
        },
        DomainFault::OversizedShift => DomainAdvice {
            name: "a shift by the width or more",
            why: "Such a shift is undefined: some devices give zero, and others take the amount modulo the width.",
            fix: "Use a wider type or the four words of a ballot, or treat that amount apart.",
        },
        DomainFault::BitsPastEnd => DomainAdvice {
            name: "a bit field that runs past the end of its word",
            why: "The result is undefined if the offset and the count add up to more than the width.",
            fix: "Limit the count to the bits that are left, and take the rest from the next word.",
        },
        DomainFault::ComponentPastEnd => DomainAdvice {
            name: "an index past the last component of a vector",
            why: "Such an index is undefined, and may pick any component or none.",
            fix: "Keep the index below the number of components.",
        },
        DomainFault::ReversedClamp => DomainAdvice {
            name: "`clamp` with its edges reversed",
            why: "`clamp` is undefined if its lower edge is above its upper one.",
            fix: "Put the value first and the lower edge second, or write it with `min` and `max`.",
        },
        DomainFault::ReversedSmoothstep => DomainAdvice {
            name: "`smoothstep` with its edges reversed",
            why: "`smoothstep` is undefined unless its first edge is below its second.",
            fix: "Write `1 - smoothstep(low, high, x)` for a falling step.",
        },
        DomainFault::EmptySmoothstep => DomainAdvice {
            name: "`smoothstep` with equal edges",
            why: "`smoothstep` divides by the distance between its edges, so equal ones are undefined.",
            fix: "Keep the edges apart, or use `step`.",
        },
    }
}
