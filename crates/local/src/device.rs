//! Where models run: on a GPU if this build supports one and it works, and otherwise on the CPU.

use std::panic;
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::Result;
use candle_core::Device;
use rehearsal_core::worker::Processor;
use rehearsal_kernels::{Isa, threads};

use crate::decoder::{Cache, Decoder, Step, Weights};

/// Set to `cpu`, it keeps a GPU build off the GPU.
const VARIABLE: &str = "REHEARSAL_DEVICE";

static GPU: LazyLock<Result<Option<Device>, String>> = LazyLock::new(|| {
    let found = match std::env::var(VARIABLE) {
        Ok(wish) if wish.eq_ignore_ascii_case("cpu") => return Ok(None),
        _ if cfg!(feature = "cuda") => Device::new_cuda(0),
        _ if cfg!(feature = "metal") => panic::catch_unwind(|| Device::new_metal(0))
            .unwrap_or_else(|_| Err(candle_core::Error::msg("this Mac offers no Metal device"))),
        _ => return Ok(None),
    };
    found
        .map(Some)
        .map_err(|error| format!("No GPU can be used ({error}), so models run on the CPU."))
});
/// Why the latest model that was loaded is not on the GPU.
static SETBACK: Mutex<Option<String>> = Mutex::new(None);

/// candle panics on a Mac without Metal, such as a virtual one, so this must come before panics are
/// made to end the process.
pub fn look_for_metal() {
    if cfg!(feature = "metal") {
        LazyLock::force(&GPU);
    }
}

pub fn heed_thread_count() {
    let chosen = std::env::var("REHEARSAL_THREADS").ok().and_then(|it| it.trim().parse().ok());
    chosen.into_iter().for_each(threads::set_count);
}

pub fn in_use() -> Processor {
    let setback = SETBACK.lock().unwrap_or_else(PoisonError::into_inner).clone();
    match (&*GPU, setback) {
        (Ok(Some(gpu)), None) => Processor { name: gpu_name(gpu), fallback: None },
        (found, setback) => {
            Processor { name: cpu_name(), fallback: setback.or(found.clone().err()) }
        }
    }
}

/// A model's decoder, and the name of the GPU if it is on one.
pub fn load(name: &str, weights: &impl Weights) -> Result<(Decoder, Option<String>)> {
    if let Ok(Some(gpu)) = &*GPU {
        let loaded = load_and_try(gpu, weights);
        let setback =
            |error| format!("{name} cannot use the GPU ({error:#}), so it runs on the CPU.");
        *SETBACK.lock().unwrap_or_else(PoisonError::into_inner) =
            loaded.as_ref().err().map(setback);
        if let Ok(decoder) = loaded {
            return Ok((decoder, Some(gpu_name(gpu))));
        }
    }
    Ok((Decoder::load(weights)?, None))
}

/// A driver that is too old shows only when a kernel first runs, and candle has one kernel for many
/// rows and another for few.
fn load_and_try(gpu: &Device, weights: &impl Weights) -> Result<Decoder> {
    let (decoder, cache) = (Decoder::load_onto(gpu, weights)?, &mut Cache::default());
    for tokens in [&[0; 16][..], &[0]] {
        decoder.logits(&mut [Step { cache, tokens, rows: 0..1 }])?;
    }
    Ok(decoder)
}

fn gpu_name(gpu: &Device) -> String {
    format!("GPU ({})", if gpu.is_cuda() { "CUDA" } else { "Metal" })
}

pub fn cpu_name() -> String {
    let count = threads::count();
    format!("CPU ({}, {count} thread{})", Isa::best().name(), if count == 1 { "" } else { "s" })
}
