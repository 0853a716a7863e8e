//! What a suite may ask for. `docs/privacy.md` lists the same figures.

pub(crate) const MIB: usize = 1024 * 1024;

/// The largest suite file that is read.
pub const MAX_SUITE_BYTES: usize = 16 * MIB;

pub(crate) const MAX_DEPTH: usize = 64;
/// What all the aliases of a file may stand for, together.
pub(crate) const MAX_ALIASED_BYTES: usize = 64 * MIB;
/// All cases together, each with its own copy of the prompt, checks and variables.
pub(crate) const MAX_PLAN_BYTES: usize = 256 * MIB;
/// What one value counts for in the two limits above, besides its text.
pub(crate) const BYTES_PER_VALUE: usize = 32;

pub(crate) const MAX_CONVERSATIONS: u64 = 1_000_000;
pub const MAX_TRIALS: u32 = 1000;
pub const MAX_CONCURRENCY: u32 = 1024;
pub(crate) const MAX_VARIANTS: usize = 20;
pub(crate) const MAX_TURNS: u32 = 1000;
pub(crate) const MAX_TOOL_STEPS: u32 = 1000;
/// Personas for one archetype, or challenges for one persona.
pub(crate) const MAX_GENERATED: u32 = 1000;

pub(crate) const MAX_PROMPT_BYTES: usize = 4 * MIB;
/// Template instructions that one system prompt may take.
pub(crate) const PROMPT_FUEL: u64 = 100_000;

pub(crate) const MAX_CURL_BYTES: usize = 256 * 1024;

pub(crate) fn too_large() -> String {
    format!("the suite is larger than {} MiB; split it into several files", MAX_SUITE_BYTES / MIB)
}

/// The longest turn that a simulated user is asked for.
pub const MAX_TURN_WORDS: u32 = 500;
