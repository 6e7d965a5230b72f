using Paintover.Core;
using UnityEngine;
using UnityEngine.Rendering;

namespace Paintover
{
    /// <summary>What is read from a material, under the property names that Unity's three pipelines use.</summary>
    internal sealed class MaterialInfo
    {
        public readonly Label Label;
        public readonly bool Translucent, TwoSided;
        public readonly Texture Texture;
        public readonly Vector4 Tiling = new Vector4(1, 1, 0, 0);
        public readonly Color Tint = Color.grey;
        public readonly float Cutoff, Metallic, Roughness = 1;

        public MaterialInfo(Label label, Material material = null, bool evenIfTranslucent = false)
        {
            Label = label;
            if (material == null) return;
            int queue = material.renderQueue;
            Translucent = queue > (int)RenderQueue.GeometryLast && !evenIfTranslucent;
            TwoSided = Number(material, 2, "_Cull", "_CullMode") == (float)CullMode.Off;
            Metallic = Number(material, 0, "_Metallic");
            Roughness = 1 - Number(material, 0, "_Smoothness", "_Glossiness");
            if (First(material, "_BaseColor", "_Color") is string tint) Tint = material.GetColor(tint);
            if (!(First(material, "_BaseMap", "_BaseColorMap", "_MainTex") is string map)) return;
            Vector2 scale = material.GetTextureScale(map), offset = material.GetTextureOffset(map);
            (Texture, Tiling) = (material.GetTexture(map), new Vector4(scale.x, scale.y, offset.x, offset.y));
            // Foliage bends its normals, which then say nothing of which side is the front.
            if (queue >= (int)RenderQueue.AlphaTest && queue <= (int)RenderQueue.GeometryLast)
                (Cutoff, TwoSided) = (Number(material, 0.5f, "_AlphaCutoff", "_Cutoff"), true);
        }

        static string First(Material material, params string[] names) => System.Array.Find(names, material.HasProperty);

        static float Number(Material material, float otherwise, params string[] names) =>
            First(material, names) is string name ? material.GetFloat(name) : otherwise;
    }
}
