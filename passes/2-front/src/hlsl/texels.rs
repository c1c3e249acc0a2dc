//! Indexing textures, and `Length`.

use crate::internal::*;

impl Checker<'_> {
    /// Refuses an image whose texels Vulkan has no type for.
    pub(super) fn allow_texels(&mut self, lanes: u8, span: Span) -> Checked {
        require!(
            self,
            lanes > 0,
            span,
            "texels that are structs, bools or doubles are not supported"
        );
        Ok(())
    }

    fn texel_coordinate(
        &mut self,
        object: Term,
        of: Image,
        lanes: u8,
        coordinate: Term,
        span: Span,
    ) -> Checked<Value> {
        require!(
            self,
            !matches!(of.dimension, Dimension::Cube | Dimension::Subpass),
            span,
            "`{}` cannot be indexed",
            self.show(object.ty)
        );
        self.allow_texels(lanes, span)?;
        let is_exact = self.types.facts(coordinate.ty).components == of.texel_lanes().into();
        self.for_fxc(is_exact, coordinate.span, "this index has the wrong number of components")?;
        self.convert(coordinate, Type::vector(U32, of.texel_lanes()))
    }

    /// `image[coordinate]`, which can be written if the image can.
    pub fn texel(
        &mut self,
        object: Term,
        of: Image,
        lanes: u8,
        coordinate: Term,
        span: Span,
    ) -> Checked<Term> {
        let coordinate = self.texel_coordinate(object, of, lanes, coordinate, span)?;
        if let (Some(_), Held::Place(image, rights)) = (of.storage, object.held) {
            // A `const` handle still lets its texels be written.
            let storage =
                if rights.storage == Storage::Constant { Storage::Private } else { rights.storage };
            let held = Held::Texel { image, coordinate, rights: storage.into() };
            return Ok(Term { ty: Type::vector(of.scalar, lanes), held, span });
        }
        let zero = self.b.constant(0);
        self.fetch(object, of, lanes, [coordinate, zero], span)
    }

    /// A texel of one level or one sample.
    fn fetch(
        &mut self,
        object: Term,
        of: Image,
        lanes: u8,
        [coordinate, which]: [Value; 2],
        span: Span,
    ) -> Checked<Term> {
        let (image, lod, sample) = (
            self.image(object)?,
            of.has_levels().then_some(which),
            of.multisampled.then_some(which),
        );
        let texel = self.b.emit(Fetch { image, coordinate, lod, sample, offset: None });
        let texel = self.texel_term(texel, lanes, span);
        self.as_declared(object, texel)
    }

    /// The type of the texels of an image.
    pub(super) fn texel_type(&self, of: Image, Texel { lanes, narrow }: Texel) -> Type {
        let number =
            Number::new(of.scalar, if lanes == 1 { Shape::Scalar } else { Shape::Vector(lanes) });
        match of.scalar {
            _ if !(narrow && self.options.hlsl.has_16_bit_types) => Number { narrow, ..number },
            F32 => number.of(F16),
            I32 => number.of(I16),
            _ => number.of(U16),
        }
        .into()
    }

    /// What has been read from an image, with the precision of its texels.
    pub(super) fn as_declared(&mut self, image: Term, read: Term) -> Checked<Term> {
        let (Type::Image(of, Texel { narrow: true, .. }), Type::Number(number)) =
            (image.ty, read.ty)
        else {
            return Ok(read);
        };
        let ty = self.texel_type(of, Texel { lanes: number.shape.count(), narrow: true });
        Ok(Term::value(ty, self.convert(read, ty)?, read.span))
    }

    /// `image.mips[level][coordinate]` or `image.sample[index][coordinate]`, if that is what `base[coordinate]` is.
    pub fn indexed_level(
        &mut self,
        base: ExprId,
        coordinate: ExprId,
        span: Span,
    ) -> Option<Checked<Term>> {
        let ExprKind::Index(member, which) = self.unit[base].kind else { return None };
        let ExprKind::Member(object, name) = self.unit[member].kind else { return None };
        matches!(self.text(name), "mips" | "sample").then(|| {
            let (object, which, coordinate) =
                (self.expression(object)?, self.rvalue(which)?, self.rvalue(coordinate)?);
            let Type::Image(of, Texel { lanes, .. }) = object.ty else {
                let member = self.member(object, name, span)?;
                let element = self.element(member, which, span)?;
                return self.element(element, coordinate, span);
            };
            let exists = if self.text(name) == "mips" { of.has_levels() } else { of.multisampled };
            require!(
                self,
                exists,
                span,
                "`{}` has no member `{}`",
                self.show(object.ty),
                self.text(name)
            );
            let operands = [
                self.texel_coordinate(object, of, lanes, coordinate, span)?,
                self.convert(which, I32.into())?,
            ];
            self.fetch(object, of, lanes, operands, span)
        })
    }

    /// `object.Length`: the elements of an array or a buffer, or the size of a texture.
    pub(super) fn length_property(&mut self, object: Term, span: Span) -> Option<Checked<Term>> {
        let count = match (object.ty, self.types.array(object.ty)) {
            (_, Some((_, length))) if length != Length::Runtime => Ok(self.b.count(&length)),
            (Type::Buffer(BufferClass { raw: false, .. }, _), _) => {
                self.extent(object).map(|(count, _)| count)
            }
            (Type::Image(of, _), _)
                if !matches!(of.dimension, Dimension::Cube | Dimension::Subpass)
                    && !self.is_direct3d_9() =>
            {
                self.image(object).map(|image| {
                    let lod = of.has_levels().then(|| self.b.constant(0));
                    self.b.emit(Measure { extent: Extent::Size, image, lod })
                })
            }
            _ => return None,
        };
        Some(count.map(|count| {
            let count = self.b.convert(U32, count);
            self.numeric_term(count, span)
        }))
    }
}
