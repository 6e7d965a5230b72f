using System;
using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>Keeps one <typeparamref name="T"/> in the scene for each actor of a tick, and no others.</summary>
    internal sealed class ActorSet<T>
    {
        readonly Dictionary<uint, (Actor Actor, T Instance)> actors = new Dictionary<uint, (Actor, T)>();
        readonly HashSet<uint> despawned = new HashSet<uint>();
        readonly Func<Actor, T> spawn;
        readonly Action<T> remove;

        public ActorSet(Func<Actor, T> spawn, Action<T> remove) => (this.spawn, this.remove) = (spawn, remove);

        public T this[uint id] => actors[id].Instance;

        public void Sync(List<Actor> cast)
        {
            despawned.Clear();
            foreach (uint id in actors.Keys) despawned.Add(id);
            foreach (Actor actor in cast)
                if (actors.TryGetValue(actor.Record.Id, out var existing) && IsSame(existing.Actor, actor)) despawned.Remove(actor.Record.Id);
            foreach (uint id in despawned)
            {
                remove(actors[id].Instance);
                actors.Remove(id);
            }
            foreach (Actor actor in cast)
                if (!actors.ContainsKey(actor.Record.Id)) actors[actor.Record.Id] = (actor, spawn(actor));
        }

        public void Clear() => Sync(new List<Actor>());

        static bool IsSame(in Actor a, in Actor b) =>
            a.Record.Generation == b.Record.Generation && a.Shape == b.Shape && a.Asset == b.Asset &&
            a.Record.Kind == b.Record.Kind && a.Record.Color == b.Record.Color;
    }
}
