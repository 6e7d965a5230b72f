namespace Paintover.Core
{
    /// <summary>What lasts of a movable object from frame to frame: its id, its generation and the distance walked.</summary>
    internal sealed class EntityIdentity
    {
        const float StandingSpeed = 0.05f, TeleportM = 5;
        const double StandingAfterS = 0.2;
        // Unity's own instance ids are negative, change between runs, and are gone from Unity 6.5.
        static uint nextId = Protocol.FirstEngineId;

        Vec3 lastPosition;
        double lastTimeS, movedAtS;
        bool present, everPresent;

        public EntityIdentity(uint id) => Id = id;

        public uint Id { get; }
        public long Generation { get; private set; }

        /// <summary>The distance walked since it last stood still.</summary>
        public float Travelled { get; private set; }

        public static uint NewId() => nextId++;

        /// <summary>Whatever is seen next under this id, from a pool for instance, is a new thing.</summary>
        public void MarkAbsent() => present = false;

        public void Observe(Vec3 position, double timeS)
        {
            Vec3 step = position - lastPosition;
            float walked = new Vec3(step.X, 0, step.Z).Length;
            if (!present && everPresent) Generation++;
            if (!present || walked > TeleportM) Travelled = 0;
            else if (walked > StandingSpeed * (timeS - lastTimeS)) (Travelled, movedAtS) = (Travelled + walked, timeS);
            // Physics moves a body less often than frames are drawn, so one still frame is not yet standing.
            else if (timeS - movedAtS > StandingAfterS) Travelled = 0;
            (lastPosition, lastTimeS, present, everPresent) = (position, timeS, true, true);
        }
    }
}
