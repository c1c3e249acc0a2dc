//! Atomic counters.

use crate::internal::*;

impl Checker<'_> {
    /// The binding and offset of the next counter with `qualifiers`.
    pub(super) fn counter_offset(
        &mut self,
        qualifiers: &Qualifiers,
        span: Span,
    ) -> Checked<(u32, u32)> {
        self.allow(qualifiers, "an `atomic_uint`", |tag| {
            matches!(tag, Tag::Word(Word::Uniform) | Tag::Binding | Tag::Offset)
        })?;
        let Some(unit) = qualifiers.get(Tag::Binding) else {
            return fail!(self, span, "an `atomic_uint` needs a `binding`");
        };
        let next = self.file.counter_offsets.entry(unit).or_default();
        *next = qualifiers.get(Tag::Offset).unwrap_or(*next);
        let offset = *next;
        require!(
            self,
            offset.is_multiple_of(4),
            span,
            "the offset of a counter must be a multiple of 4"
        );
        Ok((unit, offset))
    }

    pub(super) fn counter(&mut self, declared: &Field) -> Checked<Term> {
        let (name, span) = (self.text(declared.name.symbol), declared.name.span);
        let (unit, offset) = self.counter_offset(&declared.qualifiers, span)?;
        let end = u64::from(offset) + 4 * self.types.facts(declared.ty).components;
        self.fits_buffer(end, span)?;
        self.file.counter_offsets.insert(unit, end as u32);
        let before = self.link.counters.range((unit, 0)..(unit, end as u32)).next_back();
        if let Some((&(_, start), &(_, other))) =
            before.filter(|(_, (other_end, _))| *other_end > offset)
            && (start, other.symbol) != (offset, declared.name.symbol)
        {
            return Err(self.clash(
                span,
                other.span,
                format!("`{name}` overlaps `{}`", self.text(other.symbol)),
            ));
        }
        self.link.counters.insert((unit, offset), (end as u32, declared.name));
        let label = format!("{COUNTER_BLOCK}{unit}").into();
        let request = first::Request {
            label,
            class: first::ResourceClass::AtomicCounter,
            preferred: Some(unit),
            ..Default::default()
        };
        let ty = self.lower(declared.ty);
        let variable =
            self.declare_plain(name, first::Bindable::Counter(unit, offset), ty, request, span);
        Ok(Term::place(
            declared.ty,
            variable,
            Rights::from(Storage::Buffer).under(&declared.qualifiers),
            span,
        ))
    }

    /// `atomicCounter` and its kin.
    pub(super) fn counter_function(&mut self, site: &mut Site) -> Checked<Term> {
        let counter = self.next_argument(site)?;
        let (Type::Counter, Held::Place(place, _)) = (counter.ty, counter.held) else {
            return self.inapplicable(site, counter);
        };
        let suffix = site.name["atomicCounter".len()..].trim_end_matches("ARB");
        let value = match suffix {
            "" => self.b.constant(0u32),
            "Increment" => self.b.constant(1u32),
            "Decrement" => self.b.constant(u32::MAX),
            "Subtract" => self.argument(site, U32).map(|amount| self.math(Op::Neg, &[amount]))?,
            _ => {
                let target = Term::place(U32.into(), place, Storage::Buffer, counter.span);
                return self.atomic(site, "atomicCounter", target, None, None);
            }
        };
        let old = self.b.emit(Atomic {
            op: AtomicOp::Add,
            place,
            value,
            lane: None,
            comparator: None,
            order: None,
        });
        // Only a decrement gives the new value.
        let result = if suffix == "Decrement" { self.math(Op::Add, &[old, value]) } else { old };
        Ok(Term::value(U32, result, site.span))
    }
}
