//! The functions on single texels, and on the sizes of images.

use crate::internal::*;

fn starts_with_rectangle(site: &Site) -> bool {
    site.peek().is_some_and(|term| matches!(term.ty, Type::Rectangle(_)))
}

impl Checker<'_> {
    /// The image of the first argument: a storage image just if the function's name says so.
    fn image_argument(
        &mut self,
        site: &mut Site,
        fits: impl Fn(Image) -> bool,
    ) -> Checked<(Image, Value)> {
        let (term, is_storage) = (self.next_argument(site)?, site.name.starts_with("image"));
        let fits = |image: Image| {
            image.storage.is_some() == is_storage
                && image.dimension != Dimension::Subpass
                && fits(image)
        };
        match term.ty {
            Type::Image(image, _) if fits(image) => Ok((image, self.image(term)?)),
            Type::Combined(image) | Type::Rectangle(image) if fits(image) => {
                let texture = self.read(term)?;
                Ok((image, self.b.emit(ImageOf { texture })))
            }
            _ => self.inapplicable(site, term),
        }
    }

    /// The level, if it is `wanted`. A rectangle has only the first, and takes no argument for it.
    fn level_argument(
        &mut self,
        wanted: bool,
        is_rectangle: bool,
        site: &mut Site,
    ) -> Checked<Option<Value>> {
        if is_rectangle {
            Ok(Some(self.b.constant(0)))
        } else {
            self.argument_if(wanted, site, I32)
        }
    }

    pub(super) fn measure(&mut self, site: &mut Site, extent: Extent) -> Checked<Term> {
        let is_rectangle = starts_with_rectangle(site);
        let (of, image) = self.image_argument(site, |image| match extent {
            Extent::Size => true,
            Extent::Levels => image.has_levels() && !is_rectangle,
            Extent::Samples => image.multisampled,
        })?;
        let lod =
            self.level_argument(extent == Extent::Size && of.has_levels(), is_rectangle, site)?;
        let size = self.b.emit(Measure { extent, image, lod });
        Ok(self.numeric_term(size, site.span))
    }

    pub(super) fn texel_fetch(&mut self, site: &mut Site) -> Checked<Term> {
        let (has_offset, is_rectangle) =
            (site.name.contains("Offset"), starts_with_rectangle(site));
        let (of, image) = self.image_argument(site, |image| {
            !image.depth
                && image.dimension != Dimension::Cube
                && (image.has_levels() || !has_offset)
        })?;
        let coordinate = self.argument(site, Type::vector(I32, of.texel_lanes()))?;
        let (lod, sample) = (
            self.level_argument(of.has_levels(), is_rectangle, site)?,
            self.argument_if(of.multisampled, site, I32)?,
        );
        let offset = has_offset.then(|| self.offset_argument(site, of)).transpose()?;
        let (target, texel) = (
            self.sparse_target(site)?,
            self.b.emit(Fetch { image, coordinate, lod, sample, offset }),
        );
        self.texel_or_residency(texel, target, site.span)
    }

    /// `imageLoad`, `imageStore` and the atomics.
    pub(super) fn image_access(&mut self, site: &mut Site) -> Checked<Term> {
        let term = self.next_argument(site)?;
        let (Type::Image(of @ Image { storage: Some(_), .. }, _), Held::Place(place, rights)) =
            (term.ty, term.held)
        else {
            return self.inapplicable(site, term);
        };
        let coordinate = self.argument(site, Type::vector(I32, of.texel_lanes()))?;
        let (sample, ty) =
            (self.argument_if(of.multisampled, site, I32)?, Type::vector(of.scalar, 4));
        let target = Term {
            ty: of.scalar.into(),
            held: Held::Texel { image: place, coordinate, rights },
            span: term.span,
        };
        match site.name {
            "imageLoad" | "sparseImageLoadARB" => {
                require!(
                    self,
                    !rights.write_only,
                    term.span,
                    "this is `writeonly`, so it cannot be read"
                );
                let (image, target) = (self.b.load(place), self.sparse_target(site)?);
                let texel =
                    self.b.emit(Fetch { image, coordinate, lod: None, sample, offset: None });
                if rights.is_relaxed {
                    self.glsl.precisions.note_relaxed(texel);
                }
                self.texel_or_residency(texel, target, site.span)
            }
            "imageStore" => {
                self.writable(target)?;
                let (image, texel) = (self.b.load(place), self.argument(site, ty)?);
                self.b.emit(WriteTexel { image, coordinate, texel, sample });
                Ok(Term::void(site.span))
            }
            _ => self.atomic(site, "imageAtomic", target, sample, None),
        }
    }
}
