//! The four scenarios in which each session is replayed.

use serde::Serialize;
use std::ops::{AddAssign, Index, IndexMut};

/// A configuration of the context engine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scenario {
    /// The session as it was recorded.
    Recorded,
    /// The session with the engine's changes reverted. Savings are relative to this baseline.
    Off,
    /// The baseline with the engine at level `lean`.
    Lean,
    /// The baseline with the engine at level `deep`.
    Deep,
}

impl Scenario {
    /// All scenarios, in declaration order.
    pub const ALL: [Self; 4] = [Self::Recorded, Self::Off, Self::Lean, Self::Deep];

    /// Returns whether replay runs the engine in this scenario.
    pub(crate) fn runs_engine(self) -> bool {
        matches!(self, Self::Lean | Self::Deep)
    }
}

/// One value for each [`Scenario`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct PerScenario {
    /// The value for [`Scenario::Recorded`].
    pub recorded: f64,
    /// The value for [`Scenario::Off`].
    pub off: f64,
    /// The value for [`Scenario::Lean`].
    pub lean: f64,
    /// The value for [`Scenario::Deep`].
    pub deep: f64,
}

impl PerScenario {
    /// Returns the fraction of `off` that `scenario` saves, which is negative if it is more expensive.
    pub fn get_saved_fraction(&self, scenario: Scenario) -> f64 {
        if self.off > 0.0 { 1.0 - self[scenario] / self.off } else { 0.0 }
    }
}

impl Index<Scenario> for PerScenario {
    type Output = f64;

    fn index(&self, scenario: Scenario) -> &f64 {
        match scenario {
            Scenario::Recorded => &self.recorded,
            Scenario::Off => &self.off,
            Scenario::Lean => &self.lean,
            Scenario::Deep => &self.deep,
        }
    }
}

impl IndexMut<Scenario> for PerScenario {
    fn index_mut(&mut self, scenario: Scenario) -> &mut f64 {
        match scenario {
            Scenario::Recorded => &mut self.recorded,
            Scenario::Off => &mut self.off,
            Scenario::Lean => &mut self.lean,
            Scenario::Deep => &mut self.deep,
        }
    }
}

impl AddAssign for PerScenario {
    fn add_assign(&mut self, other: Self) {
        for scenario in Scenario::ALL {
            self[scenario] += other[scenario];
        }
    }
}
