//! Atomics on buffers, shared variables and texels.

use crate::internal::*;

/// The operation whose name ends in `suffix`, and whether it compares.
fn operation(suffix: &str, scalar: Scalar) -> Option<(AtomicOp, bool)> {
    let op = match (suffix, scalar) {
        ("Add", _) => AtomicOp::Add,
        ("And", _) => AtomicOp::And,
        ("Or", _) => AtomicOp::Or,
        ("Xor", _) => AtomicOp::Xor,
        ("Min", I32) => AtomicOp::SignedMin,
        ("Max", I32) => AtomicOp::SignedMax,
        ("Min", _) => AtomicOp::UnsignedMin,
        ("Max", _) => AtomicOp::UnsignedMax,
        ("Exchange", _) => AtomicOp::Exchange,
        ("CompSwap" | "CompareExchange" | "CompareStore", _) => {
            return Some((AtomicOp::Exchange, true));
        }
        _ => return None,
    };
    Some((op, false))
}

impl Checker<'_> {
    /// Applies the atomic that follows `prefix` in the call's name to `target`. Gives the old value.
    /// A minimum or a maximum compares as `order`, or else as the target's own type.
    pub fn atomic(
        &mut self,
        site: &mut Site,
        prefix: &str,
        target: Term,
        sample: Option<Value>,
        order: Option<Scalar>,
    ) -> Checked<Term> {
        let name = site.name;
        let swaps_floats =
            |scalar| scalar == F32 && matches!(name, "imageAtomicExchange" | "InterlockedExchange");
        let Some(scalar) =
            target.ty.scalar().filter(|&scalar| scalar.is_integer() || swaps_floats(scalar))
        else {
            return fail!(
                self,
                target.span,
                "`{name}` {} `int` and `uint`, not `{}`",
                if target.ty.scalar() == Some(F32) { "is only supported on" } else { "works on" },
                self.show(target.ty)
            );
        };
        let Some((op, compares)) = name
            .trim_end_matches("ARB")
            .strip_prefix(prefix)
            .and_then(|suffix| operation(suffix, order.unwrap_or(scalar)))
        else {
            return fail!(self, site.span, "`{name}` is not supported");
        };
        self.writable(target)?;
        self.readable(target)?;
        // fxc makes a float an `int` for a minimum or a maximum, and otherwise a `uint`.
        let is_ordered = name.ends_with("Min") || name.ends_with("Max");
        let through = match (self.is_fxc() && scalar != F32, is_ordered) {
            (false, _) => order.unwrap_or(scalar),
            (true, true) if order == Some(U32) => U32,
            (true, true) => I32,
            (true, false) => U32,
        };
        let [comparator, value] =
            [self.argument_if(compares, site, through)?, Some(self.argument(site, through)?)]
                .map(|operand| operand.map(|operand| self.b.convert(scalar, operand)));
        let value = value.ok_or(Reported)?;
        let formats = if scalar == F32 { "`r32f`" } else { "`r32i` or `r32ui`" };
        let old = match target.held {
            Held::Place(place, rights)
                if matches!(rights.storage, Storage::Buffer | Storage::Shared)
                    || self.in_place(target, target.ty).is_some() =>
            {
                self.b.emit(Atomic { op, place, value, lane: None, comparator })
            }
            Held::Texel { image, coordinate, rights } if rights.storage == Storage::Buffer => {
                let Some(image) = self.atomic_image(image) else {
                    return fail!(
                        self,
                        target.span,
                        "`{name}` needs an image with the format {formats}"
                    );
                };
                self.b.emit(TexelAtomic { op, image, coordinate, value, sample, comparator })
            }
            _ => {
                return fail!(
                    self,
                    target.span,
                    "`{name}` needs memory in a buffer, an image or a shared variable"
                );
            }
        };
        let scalar = order.filter(|_| is_ordered).unwrap_or(scalar);
        Ok(Term::value(scalar, self.b.convert(scalar, old), site.span))
    }
}
