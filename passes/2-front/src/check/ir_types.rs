//! The IR's types for those of the source.

use crate::internal::*;
use nanopass::limits::TYPE_NODES;

impl Checker<'_> {
    /// The IR's type for a value of type `ty`.
    pub fn lower(&mut self, ty: impl Into<Type>) -> TypeId {
        let ty = ty.into();
        if let Some(&lowered) = self.lowered.get(&ty) {
            return lowered;
        }
        let lowered = match ty {
            Type::Void => self.b.expected("a type with values"),
            Type::Number(Number {
                scalar,
                shape: Shape::Matrix(columns @ 2.., rows @ 2..),
                ..
            }) => self.b.emit(Matrix { scalar, columns, rows }),
            Type::Number(number) => self.b.emit(number.scalar.times(number.shape.count())),
            Type::Reference(_) => self.lower(Type::ADDRESS),
            Type::Descriptor { .. } => self
                .b
                .refuse("a descriptor from a heap must first be given the type of its resource"),
            Type::Cooperative(id) => self.b.emit(self.types.cooperative[id as usize].clone()),
            _ if self.is_handle(ty) => self.handle_type(ty),
            Type::Array(id) if !self.is_passed_by_place(ty) || self.stream_in(ty).is_some() => {
                let (source, length) = self.types.arrays[id as usize].clone();
                let element = self.lower(source);
                // See `element_of_objects`.
                if self.policy.has_resource_variables && self.types.facts(ty).has_objects {
                    let field =
                        |at| StructField { name: format!("element{at}").into(), ty: element };
                    let fields =
                        (0..length.count().unwrap_or(0).min(TYPE_NODES + 1)).map(field).collect();
                    self.b.emit(Struct { name: "objects".into(), fields })
                } else {
                    self.b.emit(Array { element, length })
                }
            }
            Type::Struct(id) => {
                let of = self.types.structs[id as usize].clone();
                let field = |field: &Field| StructField {
                    name: self.unit[field.name].into(),
                    ty: self.lower(field.ty),
                };
                let fields = of.fields.iter().map(field).collect();
                self.b.emit(Struct { name: of.name.clone(), fields })
            }
            Type::Sampler { .. } if self.brings_texture(ty) => self.b.emit(first::LegacySampler),
            _ => self.lower_resource(ty),
        };
        self.lowered.insert(ty, lowered);
        lowered
    }

    /// The IR's type for the place of a resource of type `ty`, or of an array of them.
    pub fn lower_resource(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Array(_) | Type::Struct(_) if self.stream_in(ty).is_some() => self.lower(ty),
            Type::Array(id) => {
                let (inner, length) = self.types.arrays[id as usize].clone();
                let element = self.lower_resource(inner);
                match self.types.innermost(inner) {
                    Type::Counter => {
                        let stride = Some(4 * self.b.words(element) as u32);
                        self.b.emit(Sequence { element, length, stride })
                    }
                    Type::RayQuery(_) => self.b.emit(Sequence { element, length, stride: None }),
                    _ if inner.is_object() => self.b.emit(Descriptors { element, length }),
                    _ => self.nested_descriptors(element, length),
                }
            }
            Type::Image(image, _) => self.b.emit(image),
            Type::Counter => self.b.emit(U32.times(1)),
            Type::Combined(image) | Type::Rectangle(image) => {
                let image = self.b.emit(image);
                self.b.emit(SampledImage { image })
            }
            Type::Sampler { .. } => self.b.emit(Sampler),
            Type::Stream(..) if self.is_fxc() => self.b.emit(U32.times(1)),
            Type::Stream(_, id) => self.lower(self.types.element(id)),
            // Its layout was checked when the type was named.
            Type::Buffer(class, id) => self
                .buffer_contents(class, id, Span::NONE)
                .unwrap_or_else(|_| self.b.expected("a buffer with a layout")),
            Type::Scene => self.b.emit(AccelerationStructure),
            Type::RayQuery(_) => self.b.emit(RayQueryState),
            Type::Foreign(id) => {
                self.b.emit(ForeignType { instruction: self.types.foreign[id as usize].clone() })
            }
            Type::Descriptor { .. }
            | Type::Void
            | Type::Number(_)
            | Type::Struct(_)
            | Type::Reference(_)
            | Type::Cooperative(_) => self.b.expected("a resource"),
        }
    }

    /// The IR's type for data that another stage or the driver sees with no layout. No pass splits its structs.
    pub fn lower_exposed(&mut self, ty: Type) -> TypeId {
        match (self.types.array(ty), self.types.fields(self.types.innermost(ty))) {
            (_, None) => self.lower(ty),
            (Some((element, length)), _) => {
                let element = self.lower_exposed(element);
                self.b.emit(Sequence { element, length, stride: None })
            }
            (None, Some(of)) => {
                let field = |field: &Field| StructField {
                    name: self.unit[field.name].into(),
                    ty: self.lower_exposed(field.ty),
                };
                let fields = of.fields.iter().map(field).collect();
                self.b.emit(PayloadStruct { name: of.name.clone(), fields })
            }
        }
    }
}
