//! This computer's memory.

use anyhow::{Context, Result, ensure};
use sysinfo::System;

/// Gigabytes that models may take, where that should be less than the computer has.
const VARIABLE: &str = "REHEARSAL_MEMORY_GB";

/// In bytes, within the limits of a container and of the user.
#[derive(Debug, Clone, Copy)]
pub struct Memory {
    pub total: u64,
    pub available: u64,
}

pub fn memory() -> Memory {
    let mut system = System::new();
    system.refresh_memory();
    let limits = [
        Some(system.total_memory()),
        system.cgroup_limits().map(|limits| limits.total_memory),
        chosen().ok().flatten(),
    ];
    // Zero is what an unknown system reports.
    let total = limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX);
    let available = Some(system.available_memory()).filter(|&bytes| bytes > 0).unwrap_or(total);
    Memory { total, available: available.min(total) }
}

/// The user's limit in bytes.
fn chosen() -> Result<Option<u64>> {
    let typed = std::env::var(VARIABLE).unwrap_or_default();
    if typed.trim().is_empty() {
        return Ok(None);
    }
    let number = typed.to_lowercase().replace(',', ".");
    let gigabytes = number.trim().trim_end_matches(['g', 'b']).trim_end().parse::<f64>().ok();
    let gigabytes = gigabytes.filter(|&it| it > 0.0).with_context(|| {
        format!("{VARIABLE} is \"{typed}\"; set it to a number of gigabytes, such as 8")
    })?;
    Ok(Some((gigabytes * 1e9) as u64))
}

/// Refuses only what could never fit, because the system can free more than it shows as available.
pub fn require_memory(model: &str, needed: u64) -> Result<()> {
    let total = memory().total;
    let limited = chosen()?.map(|_| format!(", or raise {VARIABLE}")).unwrap_or_default();
    ensure!(
        needed <= total,
        "{model} needs at least {:.2} GB of memory and there is only {:.2} GB; choose a smaller model \
         or quantisation{limited}",
        needed as f64 / 1e9,
        total as f64 / 1e9
    );
    Ok(())
}
