//! Two vectors as one, for instruction sets with 32 registers: each input is then fetched half as
//! often, and twice as many sums are in flight.

use super::Simd;

#[derive(Clone, Copy)]
pub struct Twice<S>(pub S);

/// Vector arguments come before the semicolon, and those that both halves share after it.
macro_rules! on_both {
    ($($name:ident($($vector:ident: $kind:ident),*; $($shared:ident: $plain:ty),*) -> $output:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, $($vector: Self::$kind,)* $($shared: $plain),*) -> Self::$output {
            [self.0.$name($($vector[0],)* $($shared),*), self.0.$name($($vector[1],)* $($shared),*)]
        }
    )*};
}

macro_rules! loads {
    ($($name:ident($per_lane:literal of $item:ty) -> $output:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, from: &[$item]) -> Self::$output {
            [self.0.$name(from), self.0.$name(&from[$per_lane * S::WIDTH..])]
        }
    )*};
}

impl<S: Simd> Simd for Twice<S> {
    const WIDTH: usize = 2 * S::WIDTH;
    const RAISES_SIGNED: bool = S::RAISES_SIGNED;
    type Ints = [S::Ints; 2];
    type Floats = [S::Floats; 2];

    loads! {
        ints(4 of u8) -> Ints;
        floats(1 of f32) -> Floats;
        halves(2 of u8) -> Floats;
        signed_bytes(1 of u8) -> Floats;
    }

    on_both! {
        splat_int(; value: i32) -> Ints;
        add_ints(a: Ints, b: Ints;) -> Ints;
        and(a: Ints, b: Ints;) -> Ints;
        shift_left(a: Ints; bits: i32) -> Ints;
        shift_right(a: Ints; bits: i32) -> Ints;
        dot_signed(sums: Ints, weights: Ints; inputs: i32) -> Ints;
        dot_small(sums: Ints, weights: Ints; inputs: i32) -> Ints;
        splat(; value: f32) -> Floats;
        convert(a: Ints;) -> Floats;
        bits(a: Floats;) -> Ints;
        with_bits(a: Ints;) -> Floats;
        add(a: Floats, b: Floats;) -> Floats;
        mul(a: Floats, b: Floats;) -> Floats;
        div(a: Floats, b: Floats;) -> Floats;
        max(a: Floats, b: Floats;) -> Floats;
        min(a: Floats, b: Floats;) -> Floats;
        mul_add(a: Floats, b: Floats, c: Floats;) -> Floats;
    }

    #[inline(always)]
    fn store(self, a: Self::Floats, into: &mut [f32]) {
        self.0.store(a[0], into);
        self.0.store(a[1], &mut into[S::WIDTH..]);
    }

    #[inline(always)]
    fn prefetch(self, address: *const u8) {
        self.0.prefetch(address);
    }
}
