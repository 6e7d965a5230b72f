using UnityEngine;

namespace Paintover
{
    /// <summary>A place that scenarios know by its object's name: a marker, or with two or more children a route through them.</summary>
    [AddComponentMenu("Paintover/Paintover Place"), DisallowMultipleComponent]
    public sealed class PaintoverPlace : MonoBehaviour
    {
        [SerializeField, Tooltip("The route returns from its last child to its first.")] internal bool loop = true;

        internal bool IsRoute => transform.childCount >= 2;

        void OnDrawGizmos()
        {
            Gizmos.color = Color.cyan;
            if (!IsRoute) Gizmos.DrawWireSphere(transform.position, 0.4f);
            for (int i = loop ? 0 : 1, count = transform.childCount; IsRoute && i < count; i++)
                Gizmos.DrawLine(transform.GetChild((i + count - 1) % count).position, transform.GetChild(i).position);
        }
    }
}
