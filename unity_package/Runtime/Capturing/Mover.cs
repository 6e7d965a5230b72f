using Paintover.Core;
using UnityEngine;

namespace Paintover
{
    /// <summary>An entity in the scene: a root, whose box is that of the pieces under it.</summary>
    internal sealed class Mover
    {
        // Not the entity's own, since a window, a camera and a recorder each follow it by their own clock.
        Identity identity;
        int respawns;
        Bounds box;
        Matrix4x4 rootFromWorld;
        Vector3 measuredScale;
        bool measured;

        public readonly Transform Root;
        public PaintoverEntity Entity;
        public Label Label;
        public ProxyColor Color;
        public bool IsPlayer;

        public Mover(Transform root) => Root = root;

        public Mover(EntityRecord record) => SetRecord(record, Label.Prop);

        public EntityRecord Record { get; private set; }
        public Label DrawnAs { get; private set; }
        public Vec3 Rgb { get; private set; }
        public int SeenPieces { get; private set; }

        /// <summary>The box is kept between measurements, so that it does not breathe with an animation.</summary>
        public void Remeasure() => measured = false;

        public void BeginTick()
        {
            SeenPieces = 0;
            measured &= Root.lossyScale == measuredScale;
            if (!measured) rootFromWorld = Root.Unscaled().inverse;
        }

        public void See(Piece piece)
        {
            SeenPieces++;
            if (measured) return;
            Bounds own = (rootFromWorld * piece.Matrix).Around(piece.LocalBounds);
            if (piece.Source is Renderer renderer && renderer.isPartOfStaticBatch) own = rootFromWorld.Around(piece.Bounds);
            if (SeenPieces == 1) box = own;
            else box.Encapsulate(own);
        }

        /// <summary>Brings the record up to date. False if nothing of it is in the scene.</summary>
        public bool EndTick(double timeS, Vector3 origin)
        {
            if (SeenPieces == 0)
            {
                identity?.Vanish();
                return false;
            }
            (measured, measuredScale) = (Application.isPlaying, Root.lossyScale);
            Placement pose = Root.ToPlacement();
            if (Entity != null && Entity.Directed is EntityRecord directed)
            {
                (directed.Pose, directed.Size) = (pose, Entity.size.ToCore());
                SetRecord(directed, Labels.OfKind(directed.Kind));
                return true;
            }
            Label label = Entity != null && Entity.kind != Label.Unlabelled ? Entity.kind : Label;
            ProxyColor color = Entity != null && Entity.color != ProxyColor.Automatic ? Entity.color : Color;
            Follow(pose.Position + origin.ToCore(), timeS);
            SetRecord(new EntityRecord
            {
                Id = identity.Id, Generation = identity.Generation, Travelled = identity.Travelled, Kind = label.Kind(),
                Color = color.Name() ?? Labels.ColorFor(label, IsPlayer), Group = Entity != null ? Entity.group : null,
                Pose = pose.Moved(box.center.ToCore()), Size = box.size.ToCore(),
            }, label);
            return true;
        }

        /// <summary>Its pixels then carry no id, as it has no record.</summary>
        public void Unlist() => Record = default;

        void Follow(Vec3 position, double timeS)
        {
            if (Entity != null && identity?.Id != Entity.Id) identity = new Identity(Entity.Id);
            identity ??= new Identity(Identity.NewId());
            if (Entity != null && respawns != Entity.Respawns)
            {
                respawns = Entity.Respawns;
                identity.Vanish();
            }
            identity.See(position, timeS);
        }

        void SetRecord(EntityRecord record, Label label) => (Record, DrawnAs, Rgb) = (record, label, Labels.Rgb(record.Color));
    }
}
