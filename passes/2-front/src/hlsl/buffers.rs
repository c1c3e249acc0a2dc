//! The methods of structured and raw buffers.

use crate::internal::*;

/// The first number in a value, or the last.
fn end(b: &mut Writer, value: Value, is_last: bool) -> Value {
    let (ty, at) =
        (b.type_of(value), |count: u32| if is_last { count.saturating_sub(1) } else { 0 });
    let elements = b.array(ty).and_then(|(_, length)| length.count());
    let part = match (b.fields(ty), elements.or(b.matrix(ty).map(|of| of.columns.into()))) {
        (Some(fields), _) => b.emit(ExtractField { value, field: at(fields.len() as u32) }),
        (_, Some(count)) => b.extract(value, at(count)),
        _ => return b.extract(value, at(b.lanes(value).into())),
    };
    end(b, part, is_last)
}

impl Checker<'_> {
    /// How many elements a buffer has, and the bytes from one to the next.
    pub(super) fn extent(&mut self, buffer: Term) -> Checked<(Value, u32)> {
        let Held::Place(place, _) = buffer.held else { return Err(Reported) };
        let stride =
            self.b.type_as::<Sequence>(self.b.type_at(place)).and_then(|sequence| sequence.stride);
        Ok((self.b.emit(ArrayLength { place }), stride.unwrap_or(4)))
    }

    /// Takes the status of a read of a buffer, if that comes next. A tile is larger than any element, so the
    /// first number and the last are in all the tiles that were read.
    fn buffer_status(&mut self, site: &mut Site, read: Term) -> Checked<Term> {
        let ends = match read.held {
            Held::Value(value) if site.remaining() > 0 => {
                let count = self.b.component_count(self.b.type_of(value)).min(2) as usize;
                [false, true][..count]
                    .iter()
                    .map(|&is_last| end(&mut self.b, value, is_last))
                    .collect()
            }
            _ => Values::new(),
        };
        self.optional_status(site, &ends).map(|()| read)
    }

    pub(super) fn structured_method(
        &mut self,
        site: &mut Site,
        buffer: Term,
        id: u32,
    ) -> Checked<Term> {
        match site.name {
            "Load" => {
                let index = self.next_argument(site)?;
                let element =
                    self.element(Term { ty: Type::Array(id), ..buffer }, index, site.span)?;
                let element = self.settled(element)?;
                self.buffer_status(site, element)
            }
            "IncrementCounter" | "DecrementCounter" | "Append" | "Consume" => {
                let goes_up = matches!(site.name, "IncrementCounter" | "Append");
                let (place, step) =
                    (self.buffer_counter(buffer, site)?, if goes_up { 1 } else { u32::MAX });
                let value = self.b.constant(step);
                let old = self.b.emit(Atomic {
                    op: AtomicOp::Add,
                    place,
                    value,
                    lane: None,
                    comparator: None,
                    order: None,
                });
                let index = Term::value(
                    U32,
                    if goes_up { old } else { self.b.math_with(Op::Add, old, step) },
                    site.span,
                );
                if site.name.ends_with("Counter") {
                    return Ok(index);
                }
                let element =
                    self.element(Term { ty: Type::Array(id), ..buffer }, index, site.span)?;
                if !goes_up {
                    return self.settled(element);
                }
                let value = self.next_argument(site)?;
                self.assign(element, value).map(|_| Term::void(site.span))
            }
            "GetDimensions" => {
                let (count, stride) = self.extent(buffer)?;
                let stride = self.b.constant(stride);
                self.output_argument(site, count)?;
                self.output_argument(site, stride).map(|()| Term::void(site.span))
            }
            _ => self.no_method(site, buffer),
        }
    }

    /// A method of a buffer that is addressed by byte. `ty` is the `T` of `Load<T>`.
    pub(super) fn raw_method(
        &mut self,
        site: &mut Site,
        buffer: Term,
        id: u32,
        ty: Option<Type>,
    ) -> Checked<Term> {
        let (name, span) = (site.name, site.span);
        require!(
            self,
            !name.ends_with("64"),
            span,
            "`{name}` is not supported: in Vulkan a raw buffer holds words"
        );
        let (verb, count) = match *name.as_bytes() {
            [.., count @ b'2'..=b'4'] => (&name[..name.len() - 1], count - b'0'),
            _ => (name, 1),
        };
        if name == "GetDimensions" {
            let (words, stride) = self.extent(buffer)?;
            let bytes = self.b.math_with(Op::Mul, words, stride);
            return self.output_argument(site, bytes).map(|()| Term::void(span));
        }
        if !matches!(verb, "Load" | "Store") && !name.starts_with("Interlocked") {
            return self.no_method(site, buffer);
        }
        let address = self.argument(site, U32)?;
        // `Store` keeps the type of its argument, and so the bits of a float.
        let stored =
            site.peek().filter(|_| name == "Store" && !self.is_fxc()).map(|value| value.ty);
        let ty = ty.or(stored).unwrap_or(Type::vector(U32, count));
        if name.starts_with("Interlocked") {
            let index = Term::value(U32, self.b.math_with(Op::Shr, address, 2), span);
            let target =
                self.element(Term { ty: Type::Array(id), ..buffer }, index, buffer.span)?;
            if let Some(plain) = name.strip_suffix("FloatBitwise").or(name.strip_suffix("Float")) {
                return self.interlocked_bits(site, plain, target);
            }
            // The words have no sign of their own, so the operand's counts.
            let is_ordered = matches!(name, "InterlockedMin" | "InterlockedMax");
            let is_unsigned =
                |operand: Term| operand.ty.number().is_some_and(|number| number.scalar == U32);
            let order = site
                .peek()
                .filter(|_| is_ordered)
                .map(|operand| if is_unsigned(operand) { U32 } else { I32 });
            return self.interlocked(site, target, order);
        }
        let (Held::Place(words, rights), layout) = (buffer.held, self.packed(ty, span)?.ty) else {
            return Err(Reported);
        };
        self.allow_pieces(ty, span)?;
        if verb == "Load" {
            let lowered = self.lower(ty);
            let value = self.b.emit(first::LoadRaw { ty: lowered, layout, buffer: words, address });
            return self.buffer_status(site, Term::value(ty, value, span));
        }
        let value = self.argument(site, ty)?;
        self.writable(Term::place(U32.into(), words, rights, buffer.span))?;
        self.b.emit(first::StoreRaw { layout, buffer: words, address, value });
        Ok(Term::void(span))
    }

    /// The layout that a type has in a raw buffer, where nothing is padded beyond its scalars' own alignment.
    fn packed(&mut self, ty: Type, span: Span) -> Checked<Laid> {
        require!(self, self.types.facts(ty).is_flat(), span, "a `{}` has no size", self.show(ty));
        self.lay_out(
            ty,
            Rules::Packed,
            !self.packs_rows() && !self.options.hlsl.dxc.has_raw_rows,
            span,
        )
    }

    /// `sizeof`: the bytes that a type takes in a raw buffer.
    pub fn size_of(&mut self, ty: Type, span: Span) -> Checked<Term> {
        self.for_fxc(false, span, "`sizeof` needs shader model 6.0")?;
        let size = self.packed(ty, span)?.size as u32;
        Ok(self.literal_term(size.into(), span))
    }

    /// The atomic called `plain` on the bits of floats.
    fn interlocked_bits(&mut self, site: &mut Site, plain: &str, target: Term) -> Checked<Term> {
        let (
            Held::Place(place, _),
            "InterlockedExchange" | "InterlockedCompareExchange" | "InterlockedCompareStore",
        ) = (target.held, plain)
        else {
            return self.no_method(site, target);
        };
        self.writable(target)?;
        let (comparator, value) =
            (self.argument_if(plain.contains("Compare"), site, F32)?, self.argument(site, F32)?);
        let (comparator, value) = (
            comparator.map(|comparator| self.b.bitcast(U32, comparator)),
            self.b.bitcast(U32, value),
        );
        let old = self.b.emit(Atomic {
            op: AtomicOp::Exchange,
            place,
            value,
            lane: None,
            comparator,
            order: None,
        });
        let old = self.b.bitcast(F32, old);
        plain
            .ends_with("Exchange")
            .then(|| self.output_argument(site, old))
            .transpose()
            .map(|_| Term::void(site.span))
    }

    /// An `Interlocked` function or method on `target`. The old value goes to its last argument.
    pub(super) fn interlocked(
        &mut self,
        site: &mut Site,
        target: Term,
        order: Option<Scalar>,
    ) -> Checked<Term> {
        let old = self.atomic(site, "Interlocked", target, None, order)?;
        let wants_old = site.name.ends_with("Exchange")
            || (site.remaining() > 0 && site.name != "InterlockedCompareStore");
        if wants_old {
            let output = self.next_argument(site)?;
            self.assign(output, old)?;
        }
        Ok(Term::void(site.span))
    }
}
