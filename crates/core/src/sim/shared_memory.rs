//! The shared memory of one workgroup, with the taint of each scalar in it.

use super::program::{MovedScalar, Program, Storage};
use super::registers::RegisterFile;
use super::taint::Taint;
use crate::kernel::DebugInfo;
use crate::values::lanes::LaneMask;
use crate::values::scalar::{Scalar, WORD_BYTES};

/// All shared variables of a workgroup, one after another.
pub struct SharedMemory {
    pub bytes: Vec<u8>,
    pub taints: SharedTaints,
}

impl SharedMemory {
    pub fn new(program: &Program) -> Self {
        let taints = SharedTaints {
            by_granule: Vec::new(),
            granule_log2: program.shared_granule_log2,
            granule_count: (program.shared_bytes >> program.shared_granule_log2) as usize,
        };
        Self { bytes: vec![0; program.shared_bytes as usize], taints }
    }

    /// Clears the memory for a new workgroup. Its zeros are defined only where the language or the kernel promises them.
    pub fn restart(&mut self, program: &Program, debug_info: &DebugInfo) {
        self.bytes.fill(0);
        let taints = &mut self.taints;
        taints.by_granule.clear();
        if debug_info.rules.zeroed_memory {
            return;
        }

        taints.by_granule.resize(taints.granule_count, Taint::UNWRITTEN);
        for (variable, storage) in debug_info.variables.iter().zip(&program.storage) {
            if let Storage::Shared { base } = *storage
                && variable.usage.zeroed
            {
                let end = base + variable.layout.size() as u32;
                for address in (base..end).step_by(1 << taints.granule_log2) {
                    taints.set(address, Taint::NONE);
                }
            }
        }
    }
}

/// The taints of shared memory. There is one for each *granule*, which is as large as the smallest scalar there, and
/// a word at most. An *address* is a byte offset from the start of shared memory.
pub struct SharedTaints {
    /// This stays empty as long as all of shared memory is defined.
    by_granule: Vec<Taint>,
    granule_log2: u32,
    granule_count: usize,
}

impl SharedTaints {
    /// Whether nothing has been undefined in this workgroup so far. Loads can then skip all work on taints.
    #[inline]
    pub fn is_all_defined(&self) -> bool {
        self.by_granule.is_empty()
    }

    #[inline]
    fn get(&self, address: u32) -> Taint {
        self.by_granule.get((address >> self.granule_log2) as usize).copied().unwrap_or(Taint::NONE)
    }

    #[inline]
    fn set(&mut self, address: u32, taint: Taint) {
        if self.is_all_defined() {
            if taint == Taint::NONE {
                return;
            }
            self.by_granule.resize(self.granule_count, Taint::NONE);
        }
        self.by_granule[(address >> self.granule_log2) as usize] = taint;
    }

    /// The granules of one word of a scalar, after the first. They matter where two blocks lie over each other.
    #[inline]
    fn later_granules(&self, address: u32, scalar: Scalar) -> impl Iterator<Item = u32> + use<> {
        let granule_log2 = self.granule_log2;
        (1..scalar.bytes().min(WORD_BYTES) >> granule_log2).map(move |nth| address + (nth << granule_log2))
    }

    /// The taint of one word of a scalar.
    #[inline]
    pub fn get_word(&self, address: u32, scalar: Scalar) -> Taint {
        self.later_granules(address, scalar).map(|later| self.get(later)).fold(self.get(address), Taint::combine)
    }

    #[inline]
    pub fn set_word(&mut self, address: u32, scalar: Scalar, taint: Taint) {
        self.set(address, taint);
        for later in self.later_granules(address, scalar) {
            self.set(later, taint);
        }
    }

    /// Taints a scalar that `lanes` have loaded, each from its offset in the variable at `base`.
    #[inline]
    pub fn load(&self, registers: &mut RegisterFile, scalar: MovedScalar, base: u32, offsets: &[u32], lanes: LaneMask) {
        if self.is_all_defined() {
            return;
        }
        for word in scalar.words() {
            for lane in lanes.lanes() {
                let taint = self.get_word(base + offsets[lane.index()] + word.offset, scalar.register.scalar);
                if taint != Taint::NONE {
                    registers.set_taint(word.slot, lane, taint);
                }
            }
        }
    }

    /// Takes over the taints of a scalar that `lanes` have stored, each to its offset in the variable at `base`.
    #[inline]
    pub fn store(
        &mut self,
        registers: &RegisterFile,
        scalar: MovedScalar,
        base: u32,
        offsets: &[u32],
        lanes: LaneMask,
    ) {
        if self.is_all_defined() && registers.is_defined(scalar.register) {
            return;
        }
        for word in scalar.words() {
            for lane in lanes.lanes() {
                self.set_word(
                    base + offsets[lane.index()] + word.offset,
                    scalar.register.scalar,
                    registers.taint(word.slot, lane),
                );
            }
        }
    }
}
