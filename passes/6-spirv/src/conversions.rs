//! Conversions between scalars, and the same bits as other scalars.

use crate::internal::*;

instruction!(Convert, |e, &Convert { scalar, value }| {
    let (from, id) = (e.numeric_of(value)?, e.id(value)?);
    Ok(e.convert(id, from, scalar))
});

instruction!(Bitcast, |e, &Bitcast { scalar, value }| {
    if e.numeric_of(value)?.scalar == scalar {
        e.id(value)
    } else {
        e.apply(Code::Bitcast, &[value], &[])
    }
});

instruction!(Repack, |e, form| e.apply(Code::Bitcast, &[form.value], &[]));

impl Emitter<'_> {
    pub(crate) fn convert(&mut self, id: Id, of: Numeric, to: Scalar) -> Id {
        use ScalarKind::*;
        let Numeric { scalar: from, lanes } = of;
        let only_resizes = from.bits() != to.bits()
            && (from.kind() == to.kind() || from.is_integer() && to.is_integer());
        let is_limited =
            |scalar| scalar == Scalar::Bf16 || self.survey.narrow.is_only_stored(scalar);
        let between = match () {
            _ if from == to => return id,
            // Only an unsigned number can be the result of filling with zeros.
            _ if from.kind() == Unsigned && to.kind() == Signed && from.bits() < to.bits() => {
                Some(if is_limited(to) { Scalar::U32 } else { to.unsigned() })
            }
            _ if only_resizes => None,
            _ if is_limited(from) => Some(from.widened()),
            _ => is_limited(to).then(|| to.widened()),
        };
        if let Some(between) = between {
            let id = self.convert(id, of, between);
            return self.convert(id, between.times(lanes), to);
        }
        let (op, operands): (_, &[Id]) = match (from.kind(), to.kind()) {
            (Bool, _) => (
                Code::Select,
                &[id, self.splat(Literal::one(to), lanes), self.splat(Literal::new(to, 0), lanes)],
            ),
            (Float, Bool) => {
                (Code::FUnordNotEqual, &[id, self.splat(Literal::new(from, 0), lanes)])
            }
            (_, Bool) => (Code::INotEqual, &[id, self.splat(Literal::new(from, 0), lanes)]),
            _ => (crate::opcodes::conversion(from, to), &[id]),
        };
        let ty = self.numeric(to.times(lanes));
        self.out.value(op, ty, operands)
    }
}
