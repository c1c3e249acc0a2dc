//! Types. Those with a layout are decorated with it, and so differ from those without.

use crate::internal::*;
use crate::opcodes;
use spirv::Dim;

const MEMBER_LIMIT: usize = 16_383;

declaration!(Numeric, Id, |e, &numeric| Ok(e.numeric(numeric)));

declaration!(Matrix, Id, |e, &matrix| Ok(e.matrix(matrix)));

// A matrix of floats has its layout on the member that holds it. Any other is an array of lines.
declaration!(StoredMatrix, Id, |e, &StoredMatrix { scalar, columns, rows, stride, row_major }| {
    if scalar.is_float() {
        return Ok(e.matrix(Matrix { scalar, columns, rows }));
    }
    let (lines, lanes) = if row_major { (rows, columns) } else { (columns, rows) };
    let line = e.numeric(scalar.times(lanes));
    e.array(line, &Length::Fixed(lines.into()), Some(stride))
});

declaration!(Array, Id, |e, Array { element, length }| {
    let element = e.ty(*element)?;
    e.array(element, length, None)
});

declaration!(Sequence, Id, |e, Sequence { element, length, stride }| {
    let element = e.ty(*element)?;
    e.array(element, length, *stride)
});

declaration!(Descriptors, Id, |e, Descriptors { element, length }| {
    let element = e.ty(*element)?;
    e.descriptors(element, length)
});

declaration!(Record, Id, |e, Record { name, members }| e.structure(name, members));

declaration!(PayloadStruct, Id, |e, PayloadStruct { name, fields }| {
    e.named_struct(name, fields.iter().map(|field| (&field.name[..], field.ty)))
});
declaration!(AccelerationStructure, Id, |e, _| {
    // A stage of ray tracing has the type already.
    if !e.header.stage.is_ray_tracing() {
        e.out.require(Capability::RayQueryKHR);
    }
    Ok(e.out.ty(Code::TypeAccelerationStructureKHR, &[]))
});
declaration!(RayQueryState, Id, |e, _| {
    e.out.require(Capability::RayQueryKHR);
    Ok(e.out.ty(Code::TypeRayQueryKHR, &[]))
});
declaration!(Sampler, Id, |e, _| Ok(e.out.ty(Code::TypeSampler, &[])));

declaration!(SampledImage, Id, |e, sampled| {
    let image = e.ty(sampled.image)?;
    Ok(if e.is_bare(sampled.image) { image } else { e.out.ty(Code::TypeSampledImage, &[image]) })
});

declaration!(Image, Id, |e, image| {
    use Capability::*;
    let is_storage = image.storage.is_some();
    let either = |sampled, storage| Some(if is_storage { storage } else { sampled });
    let (dimension, capability) = match image.dimension {
        Dimension::D1 => (Dim::Dim1D, either(Sampled1D, Image1D)),
        Dimension::D2 => (Dim::Dim2D, None),
        Dimension::D3 => (Dim::Dim3D, None),
        Dimension::Cube if image.arrayed => {
            (Dim::DimCube, either(SampledCubeArray, ImageCubeArray))
        }
        Dimension::Cube => (Dim::DimCube, None),
        Dimension::Buffer => (Dim::DimBuffer, either(SampledBuffer, ImageBuffer)),
        Dimension::Subpass => (Dim::DimSubpassData, Some(InputAttachment)),
    };
    let (format, is_extended) = opcodes::format(image.storage.unwrap_or(Format::Unknown));
    let needs = [
        capability,
        is_extended.then_some(StorageImageExtendedFormats),
        (image.scalar.bits() == 64).then_some(Int64ImageEXT),
        (is_storage && image.multisampled).then_some(StorageImageMultisample),
        (is_storage && image.multisampled && image.arrayed).then_some(ImageMSArray),
    ];
    needs.into_iter().flatten().for_each(|capability| e.out.require(capability));
    let operands = [
        e.numeric(image.scalar.times(1)),
        dimension as u32,
        image.depth.into(),
        image.arrayed.into(),
        image.multisampled.into(),
        if is_storage || image.dimension == Dimension::Subpass { 2 } else { 1 },
        format as u32,
    ];
    Ok(e.out.ty(Code::TypeImage, &operands))
});

impl Emitter<'_> {
    /// The id of a type, which is declared when it is first needed.
    pub(crate) fn ty(&mut self, ty: TypeId) -> Result<Id> {
        let known =
            self.types.get(ty.index()).ok_or_else(|| self.ill_formed("a type is missing"))?;
        if let Some(id) = *known {
            return Ok(id);
        }
        let id = self.forms.declare_type(ty, self)?;
        self.types[ty.index()] = Some(id);
        Ok(id)
    }

    pub(crate) fn numeric(&mut self, Numeric { scalar, lanes }: Numeric) -> Id {
        let (row, column) = (scalar as usize, usize::from(lanes) - 1);
        if let Some(id) = self.numerics[row][column] {
            return id;
        }
        match scalar {
            Scalar::F64 => self.out.require(Capability::Float64),
            Scalar::I64 | Scalar::U64 => self.out.require(Capability::Int64),
            Scalar::Bf16 => self.out.require(Capability::BFloat16TypeKHR),
            _ => {}
        }
        let lane = match scalar.kind() {
            ScalarKind::Bool => self.out.ty(Code::TypeBool, &[]),
            ScalarKind::Signed => self.out.ty(Code::TypeInt, &[scalar.bits(), 1]),
            ScalarKind::Unsigned => self.out.ty(Code::TypeInt, &[scalar.bits(), 0]),
            ScalarKind::Float if scalar == Scalar::Bf16 => {
                self.out.ty(Code::TypeFloat, &[16, spirv::FPEncoding::BFloat16KHR as u32])
            }
            ScalarKind::Float => self.out.ty(Code::TypeFloat, &[scalar.bits()]),
        };
        let id =
            if lanes == 1 { lane } else { self.out.ty(Code::TypeVector, &[lane, lanes.into()]) };
        *self.numerics[row][column].insert(id)
    }

    /// Whether a texture of this image is declared as the image itself.
    pub(crate) fn is_bare(&self, image: TypeId) -> bool {
        self.is_at_least(Version::BARE_TEXEL_BUFFERS)
            && self
                .program
                .type_as::<Image>(image)
                .is_some_and(|of| of.dimension == Dimension::Buffer)
    }

    /// SPIR-V's matrices hold only floats, so any other is an array of columns.
    pub(crate) fn matrix(&mut self, matrix: Matrix) -> Id {
        let column = self.numeric(matrix.column());
        if matrix.scalar.is_float() {
            return self.out.ty(Code::TypeMatrix, &[column, matrix.columns.into()]);
        }
        let length = self.uint(matrix.columns.into());
        self.out.ty(Code::TypeArray, &[column, length])
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.out.ty(Code::TypePointer, &[class as u32, pointee])
    }

    pub(crate) fn array(
        &mut self,
        element: Id,
        length: &Length,
        stride: Option<u32>,
    ) -> Result<Id> {
        let (op, operands): (_, &[Id]) = match length {
            Length::Fixed(count) => (Code::TypeArray, &[element, self.uint(*count)]),
            Length::Specialized(spec) => (Code::TypeArray, &[element, self.spec(spec)?]),
            Length::Runtime => (Code::TypeRuntimeArray, &[element]),
        };
        Ok(self.out.intern(op, stride.unwrap_or(0), operands, |out, id| {
            out.globals.push(op, &[id], operands);
            stride.inspect(|&stride| out.decorate(id, Mark::ArrayStride, &[stride]));
        }))
    }

    pub(crate) fn descriptors(&mut self, element: Id, length: &Length) -> Result<Id> {
        if *length == Length::Runtime {
            self.out.require(Capability::RuntimeDescriptorArray);
        }
        self.array(element, length, None)
    }

    /// A new struct, from the name and the type of each member.
    fn named_struct<'n>(
        &mut self,
        name: &str,
        members: impl ExactSizeIterator<Item = (&'n str, TypeId)> + Clone,
    ) -> Result<Id> {
        if members.len() > MEMBER_LIMIT {
            return Err(self.too_large(&format!("{MEMBER_LIMIT} members in a struct")));
        }
        let types = members.clone().map(|(_, ty)| self.ty(ty)).collect::<Result<Ids>>()?;
        let id = self.out.id();
        self.out.globals.push(Code::TypeStruct, &[id], &types);
        self.out.name(id, name);
        (0..).zip(members).for_each(|(index, (name, _))| self.out.name_member(id, index, name));
        Ok(id)
    }

    /// A new struct with a layout.
    pub(crate) fn structure(&mut self, name: &str, members: &[Member]) -> Result<Id> {
        let id =
            self.named_struct(name, members.iter().map(|member| (&member.name[..], member.ty)))?;
        let (p, out) = (self.program, &mut self.out);
        for (index, member) in (0..).zip(members) {
            out.decorate_member(id, index, Mark::Offset, &[member.offset]);
            let matrix = p.type_as::<StoredMatrix>(p.innermost(member.ty));
            if let Some(matrix) = matrix.filter(|matrix| matrix.scalar.is_float()) {
                let order = if matrix.row_major { Mark::RowMajor } else { Mark::ColMajor };
                out.decorate_member(id, index, order, &[]);
                out.decorate_member(id, index, Mark::MatrixStride, &[matrix.stride]);
            }
        }
        Ok(id)
    }
}
