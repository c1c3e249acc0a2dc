//! What `[partitioning("pow2")]` and `[maxtessfactor]` do to tessellation factors. No tessellator
//! enforces either, so the hull shader's own code does.

use crate::internal::*;

/// The bits of a float that are below its exponent.
const FRACTION: u32 = 0x007f_ffff;

impl Checker<'_> {
    /// The argument of `maxtessfactor`, if the entry point has one.
    pub(super) fn max_factor(&mut self, entry: usize) -> Checked<Option<Literal>> {
        if self.attribute_of(entry, "maxtessfactor").is_none() {
            return Ok(None);
        }
        let [argument] = self.needed_attribute(entry, "maxtessfactor")?;
        let (_, value) = self.block(|this| {
            let term = this.rvalue(argument)?;
            this.convert(term, F32.into())
        });
        let limit =
            self.known_scalar(value?).filter(|limit| (1.0..=64.0).contains(&limit.number()));
        let span = self.unit[argument].span;
        require!(self, limit.is_some(), span, "`maxtessfactor` takes a constant from 1 to 64");
        Ok(limit)
    }

    /// The factor at `index` of the built-in `levels`, as the tessellator must get it.
    pub(super) fn finished_factor(
        &mut self,
        levels: BuiltIn,
        index: usize,
        factor: Term,
    ) -> Checked<Term> {
        let header = self.b.header();
        let Patches { max_factor, pow2, .. } = header.patches.unwrap_or_default();
        // The number of isolines is always rounded to an integer.
        let is_density = header.modes.contains(&Mode::Isolines)
            && (levels, index) == (BuiltIn::TessLevelOuter, 0);
        let mut value = self.convert(factor, F32.into())?;
        if pow2 && !is_density {
            value = next_power_of_two(&mut self.b, value);
        }
        if let Some(limit) = max_factor {
            let limit = self.b.constant(limit);
            value = self.b.math(Op::NMin, &[value, limit]);
        }
        Ok(Term::value(F32, value, factor.span))
    }
}

/// Rounds a factor above 1 up. Any other stays as it is, so one that culls its patch still does.
fn next_power_of_two(b: &mut Writer, factor: Value) -> Value {
    let bits = b.bitcast(U32, factor);
    let carried = b.math_with(Op::Add, bits, FRACTION);
    let exponent = b.math_with(Op::And, carried, !FRACTION);
    let (rounded, one) = (b.bitcast(F32, exponent), b.constant(1.0));
    let is_above_one = b.math(Op::Gt, &[factor, one]);
    b.select(is_above_one, rounded, factor)
}
