//! Types. In a buffer a type has its layout, and so is another than a value has.

use crate::internal::*;
use spirv::Dim;

/// Where a type is used, which decides the forms of its structs, arrays and matrices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    Value,
    Payload,
    /// With the stride of any matrix in it, and whether that is row-major.
    Buffer(u32, bool),
}

impl Layout {
    pub const BUFFER: Self = Self::Buffer(0, false);
}

pub type Key = (Id, Layout);

pub fn payload_class(class: StorageClass) -> Option<PayloadClass> {
    opcodes::PAYLOADS.iter().find(|row| row.1 == class).map(|row| row.0)
}

impl Reader<'_> {
    /// The type of a value.
    pub fn ty(&mut self, id: Id) -> Read<TypeId> {
        self.laid_out((id, Layout::Value))
    }

    /// The storage class and the pointee of a type, if it is a pointer.
    pub fn pointee(&self, ty: Id) -> Read<Option<(StorageClass, Id)>> {
        let ty = self.index.get(ty)?;
        let parts = || {
            Ok((expect(StorageClass::from_u32(ty.operand(0)?), "a storage class")?, ty.operand(1)?))
        };
        (ty.code == Code::TypePointer).then(parts).transpose()
    }

    /// The type of what a variable of some class holds.
    pub fn held_type(&mut self, class: StorageClass, id: Id) -> Read<TypeId> {
        use StorageClass::*;
        let ty = self.index.get(id)?;
        let is_array = matches!(ty.code, Code::TypeArray | Code::TypeRuntimeArray)
            && self.index.mark((id, None), Mark::ArrayStride).is_none();
        let ty = match class {
            UniformConstant | Uniform | StorageBuffer if is_array => {
                let (element, length) = (
                    self.deeper(|this| this.held_type(class, ty.operand(0)?))?,
                    self.length_of(ty)?,
                );
                if self.b.array(element).is_some() {
                    return unsupported("an array of arrays of resources");
                }
                self.b.emit(Descriptors { element, length })
            }
            Uniform | StorageBuffer | PushConstant | ShaderRecordBufferKHR => {
                self.laid_out((id, Layout::BUFFER))?
            }
            _ if payload_class(class).is_some() => self.laid_out((id, Layout::Payload))?,
            UniformConstant | Input | Output | Workgroup | Private | Function => self.ty(id)?,
            _ => return unsupported(format_args!("the storage class {class:?}")),
        };
        self.checked(ty)
    }

    fn length_of(&mut self, array: &Instruction) -> Read<Length> {
        if array.code != Code::TypeArray {
            return Ok(Length::Runtime);
        }
        Ok(match self.length(array.operand(1)?)? {
            // The defaults of the constants need not make sense together, but the IR has no empty arrays.
            Length::Specialized(spec)
                if spec.default().is_some_and(|count| count.number() < 1.0) =>
            {
                let [zero, one] =
                    [0, 1].map(|count| Spec::Literal(Literal::new(spec.scalar(), count)));
                let is_positive = Spec::Math(Op::Gt, vec![Spec::clone(&spec), zero]);
                Length::Specialized(Spec::Select(vec![is_positive, Spec::clone(&spec), one]).into())
            }
            length => length,
        })
    }

    pub fn laid_out(&mut self, key: Key) -> Read<TypeId> {
        if let Some(&ty) = self.types.get(&key) {
            return Ok(ty);
        }
        let (instruction, user) = (self.index.get(key.0)?, self.b.span);
        self.b.span = instruction.span;
        let ty = self.deeper(|this| this.new_type(instruction, key.1))?;
        self.b.span = user;
        self.types.insert(key, ty);
        Ok(ty)
    }

    pub fn numeric(&mut self, id: Id) -> Read<Numeric> {
        let ty = self.ty(id)?;
        expect(self.b.numeric(ty), "a scalar or a vector")
    }

    fn new_type(&mut self, ty: &Instruction, layout: Layout) -> Read<TypeId> {
        let (index, count) = (self.index, || {
            Read::Ok(u8::try_from(ty.operand(1)?).ok().filter(|count| (2..=4).contains(count)))
        });
        Ok(match (ty.code, &ty.operands[..]) {
            (Code::TypeBool, _) => self.b.emit(Scalar::Bool),
            (Code::TypeFloat, &[16, encoding])
                if encoding == spirv::FPEncoding::BFloat16KHR as u32 =>
            {
                self.b.emit(Scalar::Bf16)
            }
            (Code::TypeFloat, &[bits, _]) => {
                return unsupported(format_args!("this encoding of a float of {bits} bits"));
            }
            (Code::TypeInt | Code::TypeFloat, &[bits, ref signed @ ..]) => {
                let kind = match signed {
                    [] => ScalarKind::Float,
                    [0] => ScalarKind::Unsigned,
                    _ => ScalarKind::Signed,
                };
                let Some(scalar) = Scalar::of(kind, bits) else {
                    return unsupported(format_args!("a number of {bits} bits"));
                };
                self.b.emit(scalar)
            }
            (Code::TypeVector, _) => {
                let lane = self.numeric(ty.operand(0)?)?;
                self.b.emit(lane.scalar.times(expect(count()?, "two to four lanes")?))
            }
            (Code::TypeMatrix, _) => {
                let (Numeric { scalar, lanes: rows }, columns) =
                    (self.numeric(ty.operand(0)?)?, expect(count()?, "two to four columns")?);
                match layout {
                    Layout::Buffer(stride, row_major) => {
                        self.b.emit(StoredMatrix { scalar, columns, rows, stride, row_major })
                    }
                    _ => self.b.emit(Matrix { scalar, columns, rows }),
                }
            }
            (Code::TypeArray | Code::TypeRuntimeArray, _) => {
                let (element, length) =
                    (self.laid_out((ty.operand(0)?, layout))?, self.length_of(ty)?);
                match layout {
                    Layout::Buffer(..) => self.b.emit(Sequence {
                        element,
                        length,
                        stride: Some(expect(
                            index.mark((ty.id, None), Mark::ArrayStride),
                            "a stride",
                        )?),
                    }),
                    _ if !self.b.has_values(element) => {
                        self.b.emit(Sequence { element, length, stride: None })
                    }
                    _ => self.b.emit(Array { element, length }),
                }
            }
            (Code::TypeStruct, members) if matches!(layout, Layout::Buffer(..)) => {
                let member = |(at, &id)| {
                    let mark = |mark| index.mark((ty.id, Some(at)), mark);
                    let held = self.laid_out((
                        id,
                        Layout::Buffer(
                            mark(Mark::MatrixStride).unwrap_or(0),
                            mark(Mark::RowMajor).is_some(),
                        ),
                    ))?;
                    Ok(Member::new(
                        index.name((ty.id, Some(at))),
                        held,
                        expect(mark(Mark::Offset), "an offset")?,
                    ))
                };
                let members = (0..).zip(members).map(member).collect::<Read<_>>()?;
                self.b.emit(Record { name: index.name((ty.id, None)), members })
            }
            (Code::TypeStruct, members) => {
                let field = |(at, &id)| {
                    Ok(StructField {
                        name: index.name((ty.id, Some(at))),
                        ty: self.laid_out((id, layout))?,
                    })
                };
                let fields = (0..).zip(members).map(field).collect::<Read<_>>()?;
                let name = index.name((ty.id, None));
                match layout {
                    Layout::Payload => self.b.emit(PayloadStruct { name, fields }),
                    _ => self.b.emit(Struct { name, fields }),
                }
            }
            (Code::TypePointer, _) if self.is_address(ty.id) => self.b.emit(Scalar::U32.times(2)),
            (Code::TypeCooperativeMatrixKHR, _) => self.cooperative_type(ty)?,
            (Code::TypeAccelerationStructureKHR, _) => self.b.emit(AccelerationStructure),
            (Code::TypeRayQueryKHR, _) => self.b.emit(RayQueryState),
            (Code::TypeSampler, _) => self.b.emit(Sampler),
            (Code::TypeSampledImage, &[image]) => {
                let image = self.ty(image)?;
                self.b.emit(SampledImage { image })
            }
            (
                Code::TypeImage,
                &[texel, shape, depth, arrayed, multisampled, sampled, format, ..],
            ) => {
                let dimension = match expect(Dim::from_u32(shape), "a shape")? {
                    Dim::Dim1D => Dimension::D1,
                    Dim::Dim2D => Dimension::D2,
                    Dim::Dim3D => Dimension::D3,
                    Dim::DimCube => Dimension::Cube,
                    Dim::DimBuffer => Dimension::Buffer,
                    Dim::DimSubpassData => Dimension::Subpass,
                    other => return unsupported(format_args!("the shape {other:?}")),
                };
                let format = || {
                    spirv::ImageFormat::from_u32(format)
                        .and_then(opcodes::format_of)
                        .map_or_else(|| unsupported("this format"), Ok)
                };
                let storage =
                    (sampled == 2 && dimension != Dimension::Subpass).then(format).transpose()?;
                let scalar = self.numeric(texel)?.scalar;
                self.b.emit(Image {
                    scalar,
                    dimension,
                    arrayed: arrayed != 0,
                    multisampled: multisampled != 0,
                    depth: depth == 1 && !index.mixes_depths,
                    storage,
                })
            }
            (code, _) => return unsupported(format_args!("`Op{code:?}` as the type of a value")),
        })
    }
}
