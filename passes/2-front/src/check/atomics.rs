//! Atomics on buffers, shared variables and texels.

use crate::internal::*;

/// The operation whose name ends in `suffix`, and whether it compares.
fn operation(suffix: &str, scalar: Scalar) -> Option<(AtomicOp, bool)> {
    use ScalarKind::{Float, Signed};
    let op = match (suffix, scalar.kind()) {
        ("Load", _) => AtomicOp::Load,
        ("Store", _) => AtomicOp::Store,
        ("Exchange", _) => AtomicOp::Exchange,
        ("Add", Float) => AtomicOp::FloatAdd,
        ("Min", Float) => AtomicOp::FloatMin,
        ("Max", Float) => AtomicOp::FloatMax,
        (_, Float) => return None,
        ("Add", _) => AtomicOp::Add,
        ("And", _) => AtomicOp::And,
        ("Or", _) => AtomicOp::Or,
        ("Xor", _) => AtomicOp::Xor,
        ("Min", Signed) => AtomicOp::SignedMin,
        ("Max", Signed) => AtomicOp::SignedMax,
        ("Min", _) => AtomicOp::UnsignedMin,
        ("Max", _) => AtomicOp::UnsignedMax,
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
        let Some(scalar) = target.ty.scalar().filter(|&scalar| {
            scalar.is_index() || swaps_floats(scalar) || self.dialect.has_atomics_on(self, scalar)
        }) else {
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
            return fail!(self, site.span, "`{name}` is not supported on `{}`", self.show(scalar));
        };
        if op != AtomicOp::Load {
            self.writable(target)?;
        }
        if op != AtomicOp::Store {
            self.readable(target)?;
        }
        // fxc makes a float an `int` for a minimum or a maximum, and otherwise a `uint`.
        let is_ordered = name.ends_with("Min") || name.ends_with("Max");
        let through = match (self.is_fxc() && scalar != F32, is_ordered) {
            (false, _) => order.unwrap_or(scalar),
            (true, true) if order == Some(U32) => U32,
            (true, true) => I32,
            (true, false) => U32,
        };
        let [comparator, value] = [
            self.argument_if(compares, site, through)?,
            self.argument_if(op != AtomicOp::Load, site, through)?,
        ]
        .map(|operand| operand.map(|operand| self.b.convert(scalar, operand)));
        let value = value.unwrap_or_else(|| self.b.constant(Literal::new(scalar, 0)));
        let ordering = self.dialect.atomic_order(self, site, op, compares)?;
        let formats = match scalar {
            F32 => "`r32f`",
            I64 | U64 => "`r64i` or `r64ui`",
            _ => "`r32i` or `r32ui`",
        };
        let old = match target.held {
            Held::Place(place, rights)
                if matches!(rights.storage, Storage::Buffer | Storage::Shared)
                    || self.in_place(target, target.ty).is_some() =>
            {
                self.b.emit(Atomic { op, place, value, lane: None, comparator, order: ordering })
            }
            Held::Texel { image, coordinate, rights } if rights.storage == Storage::Buffer => {
                let Some(image) = self.atomic_image(image) else {
                    return fail!(
                        self,
                        target.span,
                        "`{name}` needs an image with the format {formats}"
                    );
                };
                self.b.emit(TexelAtomic {
                    op,
                    image,
                    coordinate,
                    value,
                    sample,
                    comparator,
                    order: ordering,
                })
            }
            _ => {
                return fail!(
                    self,
                    target.span,
                    "`{name}` needs memory in a buffer, an image or a shared variable"
                );
            }
        };
        if op == AtomicOp::Store {
            return Ok(Term::void(site.span));
        }
        let scalar = order.filter(|_| is_ordered).unwrap_or(scalar);
        Ok(Term::value(scalar, self.b.convert(scalar, old), site.span))
    }
}
