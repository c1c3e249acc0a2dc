cbuffer Camera : register(b0) {
    float4x4 viewProjection;
    float4 waterPlane;
    float4x3 bones[16];
};

struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
    uint2 bones : BLENDINDICES;
    float weight : BLENDWEIGHT;
};

struct Surface {
    float4 clipPosition : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
    float aboveWater : SV_ClipDistance;
};

Surface main(Vertex vertex) {
    float4x3 skin = bones[vertex.bones.x] * vertex.weight + bones[vertex.bones.y] * (1 - vertex.weight);

    Surface surface = (Surface)0;
    surface.position = mul(float4(vertex.position, 1), skin);
    surface.normal = mul(vertex.normal, (float3x3)skin);
    surface.uv = vertex.uv;
    surface.clipPosition = mul(float4(surface.position, 1), viewProjection);
    surface.aboveWater = dot(float4(surface.position, 1), waterPlane);
    return surface;
}
