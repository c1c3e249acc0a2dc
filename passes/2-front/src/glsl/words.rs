//! Which qualifiers a version has, and in what order.

use crate::internal::*;
use ast::QualifierKind;

/// What brings a qualifier, and its place in the order that early versions demand.
fn meaning(word: Word) -> (Feature, Option<u8>) {
    use Word::*;
    match word {
        Precise => (Feature::Shader5, None),
        Invariant => (Feature::Invariant, Some(0)),
        Flat | Smooth => (Feature::Glsl130, Some(1)),
        NoPerspective => (Feature::NoPerspective, Some(1)),
        Centroid => (Feature::Glsl120, Some(AUXILIARY)),
        Sample => (Feature::PerSample, Some(AUXILIARY)),
        Patch => (Feature::Tessellation, Some(AUXILIARY)),
        Const | Uniform => (Feature::Always, Some(3)),
        Attribute | Varying => (Feature::AttributesAndVaryings, Some(3)),
        Buffer => (Feature::StorageBuffers, Some(3)),
        Shared => (Feature::Compute, Some(3)),
        In | Out | InOut => (Feature::Always, Some(4)),
        HighP | MediumP | LowP => (Feature::Precision, Some(5)),
        Coherent | Volatile | Restrict | ReadOnly | WriteOnly => (Feature::Memory, None),
        NonUniform => (Feature::NonUniform, None),
        DeviceCoherent | QueueFamilyCoherent | WorkgroupCoherent | SubgroupCoherent
        | NonPrivate => (Feature::Scopes, None),
        PerVertex => (Feature::Barycentrics, None),
        PerPrimitive | TaskPayloadShared => (Feature::Meshes, None),
        RayPayload | RayPayloadIn | HitAttribute | CallableData | CallableDataIn
        | ShaderCallCoherent => (Feature::RayTracing, None),
        SpirvByReference | SpirvLiteral => (Feature::Spirv, None),
        _ => (Feature::Always, None),
    }
}

/// The place of `centroid` and its kin. A `layout` may stand anywhere before it.
const AUXILIARY: u8 = 2;

impl Checker<'_> {
    /// Refuses qualifiers that the shader's version lacks, or that are out of its order.
    pub fn allow_words(&mut self, written: &[ast::Qualifier]) -> Checked {
        let (mut reached, mut has_layout) = (0, false);
        for &ast::Qualifier { ref kind, span } in written {
            let is_in_order = match *kind {
                QualifierKind::Word(word) => {
                    let (feature, place) = meaning(word);
                    self.need_for(feature, word, span)?;
                    place.is_none_or(|place| std::mem::replace(&mut reached, place) <= place)
                }
                QualifierKind::Layout(_) if std::mem::replace(&mut has_layout, true) => {
                    self.need(Feature::SeveralLayouts, span)?;
                    true
                }
                QualifierKind::Layout(_) => reached < AUXILIARY,
                QualifierKind::Subroutine(_) | QualifierKind::Spirv(_) => true,
            };
            if !is_in_order {
                self.need(Feature::AnyOrder, span)?;
            }
        }
        Ok(())
    }
}
