using System;
using System.Collections.Generic;

namespace Paintover.Core
{
    /// <summary>Keeps one <typeparamref name="T"/> in the scene for each actor of a tick, and no others.</summary>
    internal sealed class Troupe<T>
    {
        readonly Dictionary<uint, (Actor Actor, T Body)> members = new Dictionary<uint, (Actor, T)>();
        readonly HashSet<uint> leaving = new HashSet<uint>();
        readonly Func<Actor, T> spawn;
        readonly Action<T> remove;

        public Troupe(Func<Actor, T> spawn, Action<T> remove) => (this.spawn, this.remove) = (spawn, remove);

        public T this[uint id] => members[id].Body;

        public void Match(List<Actor> cast)
        {
            leaving.Clear();
            foreach (uint id in members.Keys) leaving.Add(id);
            foreach (Actor actor in cast)
                if (members.TryGetValue(actor.Record.Id, out var member) && IsSame(member.Actor, actor)) leaving.Remove(actor.Record.Id);
            foreach (uint id in leaving)
            {
                remove(members[id].Body);
                members.Remove(id);
            }
            foreach (Actor actor in cast)
                if (!members.ContainsKey(actor.Record.Id)) members[actor.Record.Id] = (actor, spawn(actor));
        }

        public void Clear() => Match(new List<Actor>());

        static bool IsSame(in Actor a, in Actor b) =>
            a.Record.Generation == b.Record.Generation && a.Shape == b.Shape && a.Asset == b.Asset &&
            a.Record.Kind == b.Record.Kind && a.Record.Color == b.Record.Color;
    }
}
