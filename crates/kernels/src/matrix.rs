//! A matrix of weights, repacked into tiles of 32 rows.

use std::io;
use std::ops::Range;
use std::sync::OnceLock;

use memmap2::MmapMut;

use crate::inputs::BLOCK;
use crate::schemes::{Pass, Scheme, with_scheme};
use crate::simd::{Isa, Simd, vectorised};
use crate::{Aligned, Format, LANES, Lanes, threads};

const CACHE_LINE: usize = 64;
/// Roughly the bytes that a thread reads from a file at a time.
const READ_BYTES: usize = 96 << 10;

pub struct Matrix {
    tiles: MmapMut,
    format: Format,
    tile_bytes: usize,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

/// Which share of the next tile a pass fetches, so that memory and arithmetic overlap.
#[derive(Clone, Copy)]
pub struct Share {
    pub index: usize,
    pub of: usize,
}

impl Matrix {
    /// `fetch` fills its buffer with some rows as a GGUF file stores them. Several threads call it.
    pub fn read(
        format: Format,
        rows: usize,
        columns: usize,
        fetch: impl Fn(Range<usize>, &mut [u8]) -> io::Result<()> + Sync,
    ) -> io::Result<Self> {
        assert!(rows > 0 && columns > 0 && columns.is_multiple_of(format.unit_columns()));
        let tile_bytes = with_scheme!(format, S => columns / S::COLUMNS * S::TILE_BYTES);
        let mut tiles = MmapMut::map_anon(rows.div_ceil(LANES) * tile_bytes)?;
        // Large pages make loading and decoding quicker, but either works without them.
        #[cfg(target_os = "linux")]
        let _ = tiles.advise(memmap2::Advice::HugePage);

        let (row_bytes, per_read) = (format.row_bytes(columns), READ_BYTES.div_ceil(tile_bytes));
        let failure = OnceLock::new();
        threads::for_each(tiles.chunks_mut(per_read * tile_bytes).enumerate(), |(index, tiles)| {
            let first = index * per_read * LANES;
            let wanted = first..rows.min(first + per_read * LANES);
            let mut stored = vec![0; wanted.len() * row_bytes];
            if let Err(error) = fetch(wanted, &mut stored) {
                return drop(failure.set(error));
            }
            for (tile, rows) in tiles.chunks_mut(tile_bytes).zip(stored.chunks(LANES * row_bytes)) {
                with_scheme!(format, S => repack::<S>(rows, row_bytes, tile));
            }
        });
        failure.into_inner().map_or(Ok(Self { tiles, format, tile_bytes, rows, columns }), Err)
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// One row as floats: an embedding.
    pub fn row(&self, row: usize, values: &mut [f32]) {
        assert!(row < self.rows && values.len() == self.columns);
        with_scheme!(self.format, S => {
            let units = self.tile(row / LANES).chunks(S::TILE_BYTES);
            for (unit, values) in units.zip(values.chunks_mut(S::COLUMNS)) {
                for (column, value) in values.iter_mut().enumerate() {
                    *value = S::weight(unit, row % LANES, column);
                }
            }
        });
    }

    pub(crate) fn tiles(&self) -> usize {
        self.rows.div_ceil(LANES)
    }

    pub(crate) fn tile_bytes(&self) -> usize {
        self.tile_bytes
    }

    /// The products of a pass's rows with those of one tile.
    pub(crate) fn tile_product<const R: usize>(
        &self,
        isa: Isa,
        index: usize,
        pass: &Pass<'_, R>,
        share: Share,
    ) -> [Lanes; R] {
        let tile = self.tile(index);
        with_scheme!(self.format, F => {
            vectorised!(isa, |simd| tile_product::<F, _, R>(simd, tile, pass, share))
        })
    }

    fn tile(&self, index: usize) -> &[u8] {
        &self.tiles[index * self.tile_bytes..][..self.tile_bytes]
    }
}

fn repack<F: Scheme>(rows: &[u8], row_bytes: usize, tile: &mut [u8]) {
    for (index, unit) in tile.chunks_exact_mut(F::TILE_BYTES).enumerate() {
        for (lane, row) in (0..LANES).zip(rows.chunks_exact(row_bytes)) {
            F::repack(&row[index * F::FILE_BYTES..][..F::FILE_BYTES], lane, unit);
        }
    }
}

#[inline(always)]
fn tile_product<F: Scheme, S: Simd, const R: usize>(
    simd: S,
    tile: &[u8],
    pass: &Pass<'_, R>,
    share: Share,
) -> [Lanes; R] {
    let per_unit = F::COLUMNS / BLOCK;
    let blocks = tile.len() / F::TILE_BYTES * per_unit;
    let lines = (F::TILE_BYTES / per_unit).div_ceil(CACHE_LINE * share.of);
    let fetched = share.index * lines * CACHE_LINE * blocks;
    let lines = if fetched < tile.len() { lines } else { 0 };
    let mut ahead = tile.as_ptr_range().end.wrapping_add(fetched);

    let mut sums = Aligned([[0.0; LANES]; R]);
    for (index, unit) in tile.chunks_exact(F::TILE_BYTES).enumerate() {
        for block in 0..per_unit {
            for _ in 0..lines {
                simd.prefetch(ahead);
                ahead = ahead.wrapping_add(CACHE_LINE);
            }
            for strip in 0..LANES / S::WIDTH {
                F::add_block(
                    simd,
                    unit,
                    index * per_unit + block,
                    strip * S::WIDTH,
                    pass,
                    &mut sums.0,
                );
            }
        }
    }
    sums.0
}
