//! What glslang's flags do to the bindings that a source asks for.

use crate::internal::*;
use crate::{Bindable, LegacySampler, ResourceClass, Unbound};

/// The kinds of resource that glslang shifts apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum BindingClass {
    Sampler,
    Texture,
    CombinedSampler,
    Image,
    UniformBuffer,
    StorageBuffer,
    /// Whatever a shader can write, with [`BindingMap::by_register_class`].
    Uav,
    AccelerationStructure,
}

/// A number that is added to the bindings of one class. Free bindings are given out from there too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BindingBase {
    /// The stage that it is for, if not all.
    pub stage: Option<Stage>,
    /// The class that it is for.
    pub class: BindingClass,
    /// The descriptor set that it is for. There it overrides a base that names no set.
    pub set: Option<u32>,
    /// The number.
    pub base: u32,
}

/// The place of whichever HLSL resources have one register, in any space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegisterBinding {
    /// The stage that it is for, if not all.
    pub stage: Option<Stage>,
    /// The register, such as `t1`.
    pub register: String,
    /// Its set, and its binding before a base is added.
    pub binding: Binding,
}

/// How bindings move under glslang's conventions. Of several entries that fit a resource, the last wins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BindingMap {
    /// The bases of the classes.
    pub bases: Vec<BindingBase>,
    /// The registers that are placed by name.
    pub registers: Vec<RegisterBinding>,
    /// The descriptor set of a resource that names none.
    pub default_set: Option<u32>,
    /// Whether buffers and images count as textures if they are read-only, and else as UAVs.
    pub by_register_class: bool,
    /// Whether the pass `combine_samplers` will run, so that samplers take no binding.
    pub combines_samplers: bool,
}

/// Where a sampler waits to be removed, out of the way of any other resource.
const UNUSED_SET: u32 = u32::MAX;

impl BindingMap {
    /// Moves what a resource of a shader of `stage` asks for.
    pub fn apply(&self, p: &dyn Program, stage: Stage, unbound: &mut Unbound) {
        let is_for_stage = |only: Option<Stage>| only.is_none_or(|only| only == stage);
        let (class, request) = (self.class_of(p, unbound), &mut unbound.request);
        let letter = match request.class {
            _ if class == BindingClass::Sampler => 's',
            ResourceClass::UniformBuffer => 'b',
            ResourceClass::Texture => 't',
            _ => 'u',
        };
        let placed = request.preferred.filter(|_| request.exact.is_none()).and_then(|number| {
            let register = format!("{letter}{number}");
            self.registers.iter().rfind(|of| is_for_stage(of.stage) && of.register == register)
        });
        if let Some(&RegisterBinding { binding: Binding { set, binding }, .. }) = placed {
            (request.set, request.preferred) = (Some(set), Some(binding));
        }
        request.set = match class {
            BindingClass::Sampler if self.combines_samplers => Some(UNUSED_SET),
            _ => request.set.or(self.default_set),
        };
        let base_in = |set| {
            self.bases
                .iter()
                .rfind(|of| is_for_stage(of.stage) && (of.class, of.set) == (class, set))
        };
        request.base = base_in(request.set.or(Some(0))).or(base_in(None)).map(|of| of.base);
        for binding in [&mut request.exact, &mut request.preferred].into_iter().flatten() {
            *binding = binding.saturating_add(request.base.unwrap_or(0));
        }
    }

    fn class_of(&self, p: &dyn Program, unbound: &Unbound) -> BindingClass {
        use BindingClass as Class;
        let (ty, class) = (p.innermost(unbound.ty), unbound.request.class);
        let is_read_only =
            class == ResourceClass::Texture || unbound.qualifiers.contains(&Qualifier::ReadOnly);
        let or_view = |own| match (self.by_register_class, is_read_only) {
            (false, _) => own,
            (true, true) => Class::Texture,
            (true, false) => Class::Uav,
        };
        match (unbound.kind, p.type_as::<Image>(ty)) {
            (Bindable::Object(_), Some(Image { storage: Some(_), .. })) => or_view(Class::Image),
            (Bindable::Object(None), Some(_)) if self.combines_samplers => Class::CombinedSampler,
            (Bindable::Object(_), Some(_)) => Class::Texture,
            _ if p.type_as::<SampledImage>(ty).is_some() => Class::CombinedSampler,
            _ if p.type_as::<Sampler>(ty).is_some() => Class::Sampler,
            _ if p.type_as::<LegacySampler>(ty).is_some() => Class::Sampler,
            (Bindable::Object(_), None) => Class::AccelerationStructure,
            _ if class == ResourceClass::UniformBuffer => Class::UniformBuffer,
            _ => or_view(Class::StorageBuffer),
        }
    }
}
