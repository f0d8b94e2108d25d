//! Shares out the memory budget. It decides how much is done at a time, and never the result.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// The program, a model, and the allocator's slack.
const BASE_BYTES: u64 = 200 << 20;
/// Measured on Wikipedia text: a sentence of the sample with its features and scores.
const BYTES_PER_TRAINING_SENTENCE: u64 = 1100;
/// A partition's sentences are held with their index, their codes and a copy for the sample.
const PARTITION_OVERHEAD: u64 = 3;
const PARTITIONS_PER_THREAD: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub bytes: u64,
}

impl Memory {
    /// Half of what the machine has, or the control group that a container or systemd has put this process in.
    pub fn half_of_machine() -> Self {
        let mut system = System::new_with_specifics(
            RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
        );
        let of_process = sysinfo::get_current_pid().ok().and_then(|pid| {
            system.refresh_processes_specifics(
                ProcessesToUpdate::Some(&[pid]),
                false,
                ProcessRefreshKind::nothing(),
            );
            system.process(pid)?.cgroup_limits()
        });
        let limits = [system.cgroup_limits(), of_process].into_iter().flatten();
        Self {
            bytes: limits.map(|limits| limits.total_memory).fold(system.total_memory(), u64::min)
                / 2,
        }
    }

    /// For each file that is being split. Any thread may have one open.
    pub fn buffer_bytes(self) -> usize {
        (self.bytes / 8 / rayon::current_num_threads() as u64).clamp(1 << 20, 32 << 20) as usize
    }

    pub fn partitions_at_once(self, largest: u64, reserved: u64) -> usize {
        let fitting = self.bytes.saturating_sub(BASE_BYTES + reserved)
            / (PARTITION_OVERHEAD * largest).max(1);
        (fitting as usize).clamp(1, PARTITIONS_PER_THREAD * rayon::current_num_threads())
    }

    pub fn needed_for_training(sentences: usize, kb_bytes: usize) -> u64 {
        BASE_BYTES + BYTES_PER_TRAINING_SENTENCE * sentences as u64 + kb_bytes as u64
    }
}
