//! The safe twin of every instruction set, for other processors and for tests to compare with.

use std::array::from_fn;

use half::f16;

use super::Simd;

const WIDTH: usize = 8;
type Ints = [i32; WIDTH];
type Floats = [f32; WIDTH];

#[derive(Clone, Copy)]
pub struct Portable;

impl Portable {
    #[inline(never)]
    pub fn run<T>(self, work: impl FnOnce(Self) -> T) -> T {
        work(self)
    }
}

macro_rules! lane_by_lane {
    ($lane:ident: $($name:ident($($argument:ident: $kind:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline]
        fn $name(self, $($argument: $kind),*) -> $output {
            from_fn(|#[allow(unused_variables)] $lane| $body)
        }
    )*};
}

impl Simd for Portable {
    const WIDTH: usize = WIDTH;
    type Ints = Ints;
    type Floats = Floats;

    lane_by_lane! { i:
        ints(bytes: &[u8]) -> Ints = i32::from_le_bytes(bytes.as_chunks().0[i]);
        splat_int(value: i32) -> Ints = value;
        add_ints(a: Ints, b: Ints) -> Ints = a[i].wrapping_add(b[i]);
        and(a: Ints, b: Ints) -> Ints = a[i] & b[i];
        shift_left(a: Ints, bits: i32) -> Ints = a[i] << bits;
        shift_right(a: Ints, bits: i32) -> Ints = a[i] >> bits;
        dot_signed(sums: Ints, weights: Ints, inputs: i32) -> Ints = sums[i] + dot(weights[i], inputs);
        dot_small(sums: Ints, weights: Ints, inputs: i32) -> Ints = sums[i] + dot(weights[i], inputs);
        floats(values: &[f32]) -> Floats = values[i];
        halves(bytes: &[u8]) -> Floats = f16::from_le_bytes(bytes.as_chunks().0[i]).to_f32();
        signed_bytes(bytes: &[u8]) -> Floats = f32::from(bytes[i] as i8);
        splat(value: f32) -> Floats = value;
        convert(a: Ints) -> Floats = a[i] as f32;
        bits(a: Floats) -> Ints = a[i].to_bits() as i32;
        with_bits(a: Ints) -> Floats = f32::from_bits(a[i] as u32);
        add(a: Floats, b: Floats) -> Floats = a[i] + b[i];
        mul(a: Floats, b: Floats) -> Floats = a[i] * b[i];
        div(a: Floats, b: Floats) -> Floats = a[i] / b[i];
        max(a: Floats, b: Floats) -> Floats = if a[i] > b[i] { a[i] } else { b[i] };
        min(a: Floats, b: Floats) -> Floats = if a[i] < b[i] { a[i] } else { b[i] };
        // Not fused, because emulating that where the instruction is missing is very slow.
        mul_add(a: Floats, b: Floats, c: Floats) -> Floats = a[i] * b[i] + c[i];
    }

    #[inline]
    fn store(self, a: Floats, into: &mut [f32]) {
        into[..WIDTH].copy_from_slice(&a);
    }
}

#[inline]
fn dot(weights: i32, inputs: i32) -> i32 {
    let pairs = weights.to_le_bytes().into_iter().zip(inputs.to_le_bytes());
    pairs.map(|(weight, input)| i32::from(weight as i8) * i32::from(input as i8)).sum()
}
