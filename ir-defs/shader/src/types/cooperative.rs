//! Matrices whose components are spread over the invocations of a subgroup.

use crate::internal::*;
use crate::run::SUBGROUP_SIZE;

/// Which operand of a [`CooperativeMulAdd`] a matrix can be.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixUse {
    /// The left factor.
    A,
    /// The right factor.
    B,
    /// The addend, and the result.
    Accumulator,
}

impl MatrixUse {
    /// Each, at the number that GLSL and SPIR-V give it.
    pub const ALL: [Self; 3] = [Self::A, Self::B, Self::Accumulator];
}

/// A matrix of which each invocation holds some components. Which ones is up to the driver.
#[derive(Form, Clone, Debug, PartialEq, Eq, Hash)]
#[form(TypeId, any(Scalar))]
pub struct CooperativeMatrix {
    /// The type of each component.
    pub scalar: Scalar,
    /// How many rows it has.
    pub rows: Length,
    /// How many columns it has.
    pub columns: Length,
    /// Which operand of a product it can be.
    pub role: MatrixUse,
    /// The [number](MemoryScope::number) of the scope whose invocations hold it.
    #[form(named)]
    pub scope: Length,
}

impl CooperativeMatrix {
    /// Its rows and columns, with specialisation constants at their defaults.
    pub fn size(&self) -> (u32, u32) {
        (self.rows.count().unwrap_or(0), self.columns.count().unwrap_or(0))
    }

    /// How many components an invocation holds in the interpreter, where they take turns along each row.
    pub fn share(&self) -> u64 {
        let (rows, columns) = self.size();
        (u64::from(rows) * u64::from(columns)).div_ceil(SUBGROUP_SIZE.into())
    }

    /// Whether another differs at most in its scalar.
    pub fn is_like(&self, other: &Self) -> bool {
        *self == Self { scalar: self.scalar, ..other.clone() }
    }
}

impl TypeForm for CooperativeMatrix {
    fn bytes(&self, _: &dyn Program) -> u64 {
        self.share().saturating_mul(self.scalar.bytes().into())
    }

    fn check(&self, _: &dyn Program) -> Checked {
        let is_known =
            [&self.rows, &self.columns, &self.scope].iter().all(|of| of.count().is_some());
        ensure(is_known && self.scalar != Scalar::Bool, "expected numbers, with a size and a scope")
    }
}
