#include "PaintoverCollision.h"

#include "Components/InstancedStaticMeshComponent.h"
#include "Components/PrimitiveComponent.h"
#include "Interface_CollisionDataProviderCore.h"
#include "Interfaces/Interface_CollisionDataProvider.h"
#include "LandscapeComponent.h"
#include "LandscapeProxy.h"
#include "PaintoverComponentInfo.h"
#include "PaintoverConvert.h"
#include "PaintoverCore/shapes.h"
#include "PhysicsEngine/BodySetup.h"

namespace
{
void AppendMoved(const paintover::Triangles& Corners, const FTransform& By, paintover::Triangles& Out)
{
    for (const paintover::Vec3& Corner : Corners)
    {
        Out.push_back(PaintoverConvert::ToCore(By.TransformPosition(PaintoverConvert::ToEngine(Corner))));
    }
}

paintover::Triangles SimpleShapes(const FKAggregateGeom& Shapes)
{
    paintover::Triangles Corners;
    for (const FKBoxElem& Box : Shapes.BoxElems)
    {
        AppendMoved(paintover::shape_triangles("box", {Box.X, Box.Y, Box.Z}), Box.GetTransform(), Corners);
    }
    for (const FKSphereElem& Sphere : Shapes.SphereElems)
    {
        const double Width = 2.0 * Sphere.Radius;
        AppendMoved(paintover::shape_triangles("sphere", {Width, Width, Width}), Sphere.GetTransform(), Corners);
    }
    for (const FKSphylElem& Capsule : Shapes.SphylElems)
    {
        const double Width = 2.0 * Capsule.Radius;
        AppendMoved(paintover::shape_triangles("capsule", {Width, Width, Width + Capsule.Length}), Capsule.GetTransform(), Corners);
    }
    for (const FKConvexElem& Hull : Shapes.ConvexElems)
    {
        for (const int32 Index : Hull.IndexData)
        {
            Corners.push_back(PaintoverConvert::ToCore(Hull.GetTransform().TransformPosition(Hull.VertexData[Index])));
        }
    }
    return Corners;
}

/** Static meshes, brushes and modelling-mode meshes all own their body, and all give their triangles this way. */
paintover::Triangles OwnTriangles(const UBodySetup& Body)
{
    paintover::Triangles Corners;
    IInterface_CollisionDataProvider* Provider = Cast<IInterface_CollisionDataProvider>(Body.GetOuter());
    FTriMeshCollisionData Mesh;
    if (Provider && Provider->ContainsPhysicsTriMeshData(true) && Provider->GetPhysicsTriMeshData(&Mesh, true))
    {
        for (const FTriIndices& Triangle : Mesh.Indices)
        {
            for (const int32 Index : {Triangle.v0, Triangle.v1, Triangle.v2})
            {
                Corners.push_back(PaintoverConvert::ToCore(FVector(Mesh.Vertices[Index])));
            }
        }
    }
    return Corners;
}

void AppendLandscape(const ULandscapeComponent& Patch, paintover::Triangles& Out)
{
    constexpr int32 Cells = 32;
    const FBox Box = Patch.Bounds.GetBox();
    std::vector<std::optional<paintover::Vec3>> Grid;
    for (int32 Row = 0; Row <= Cells; ++Row)
    {
        for (int32 Column = 0; Column <= Cells; ++Column)
        {
            const FVector At = Box.Min + Box.GetSize() * FVector(1.0 * Column / Cells, 1.0 * Row / Cells, 0.0);
            // A point on the very edge may count as the neighbour's.
            const TOptional<float> Height = Patch.GetLandscapeProxy()->GetHeightAtLocation(At + (Box.GetCenter() - At) * 1e-4);
            Grid.emplace_back();
            if (Height.IsSet())
            {
                Grid.back() = paintover::Vec3{At.X, At.Y, Height.GetValue()};
            }
        }
    }
    for (size_t At = 0; At + Cells + 2 < Grid.size(); ++At)
    {
        const auto &A = Grid[At], &B = Grid[At + 1], &C = Grid[At + Cells + 2], &D = Grid[At + Cells + 1];
        if (At % (Cells + 1) != Cells && A && B && C && D)
        {
            Out.insert(Out.end(), {*A, *C, *B, *A, *D, *C});
        }
    }
}
}

void PaintoverAppendProxy(UPrimitiveComponent& Component, paintover::Triangles& Out)
{
    if (const ULandscapeComponent* Patch = Cast<ULandscapeComponent>(&Component))
    {
        AppendLandscape(*Patch, Out);
        return;
    }
    const bool bAuthored = PaintoverHasTag(Component, FName(TEXT("Paintover.Proxy")));
    const UBodySetup* Body = Component.GetBodySetup();
    if (!Body || !(bAuthored || Component.IsCollisionEnabled()))
    {
        return;
    }
    const bool bExact = bAuthored || Body->GetCollisionTraceFlag() == CTF_UseComplexAsSimple;
    paintover::Triangles Local = bExact ? OwnTriangles(*Body) : SimpleShapes(Body->AggGeom);
    if (Local.empty())
    {
        Local = bExact ? SimpleShapes(Body->AggGeom) : OwnTriangles(*Body);
    }
    const UInstancedStaticMeshComponent* Instances = Cast<UInstancedStaticMeshComponent>(&Component);
    for (int32 Index = 0; Index < (Instances ? Instances->GetInstanceCount() : 1); ++Index)
    {
        FTransform At = Component.GetComponentTransform();
        if (!Instances || Instances->GetInstanceTransform(Index, At, true))
        {
            AppendMoved(Local, At, Out);
        }
    }
}
