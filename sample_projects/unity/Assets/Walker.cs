using Paintover;
using UnityEngine;

/// <summary>Walks the player, and steers the paint. The sample's README lists the keys.</summary>
[RequireComponent(typeof(CharacterController))]
public sealed class Walker : MonoBehaviour
{
    const float Speed = 4.5f, JumpSpeed = 5, DegreesPerMouseUnit = 3, DegreesPerSecond = 120;
    static readonly string[] Styles = { "village", "desert", "winter", "neon", "ink" };
    CharacterController body;
    PaintoverCamera paint;
    float fall;

    void Start() => (body, paint) = (GetComponent<CharacterController>(), Camera.main.GetComponent<PaintoverCamera>());

    void Update()
    {
        bool steering = Input.GetMouseButton(1);
        float sideways = Input.GetAxis("Horizontal");
        transform.Rotate(0, steering ? Input.GetAxis("Mouse X") * DegreesPerMouseUnit : sideways * DegreesPerSecond * Time.deltaTime, 0);
        Vector3 heading = transform.forward * Input.GetAxis("Vertical") + transform.right * (steering ? sideways : 0);
        fall = body.isGrounded ? (Input.GetButtonDown("Jump") ? JumpSpeed : -1) : fall + Physics.gravity.y * Time.deltaTime;
        body.Move((Vector3.ClampMagnitude(heading, 1) * Speed + Vector3.up * fall) * Time.deltaTime);

        if (Input.GetKeyDown(KeyCode.Tab)) paint.enabled = !paint.enabled;
        if (Input.GetKeyDown(KeyCode.T)) paint.TimeOfDay = paint.TimeOfDay == PaintoverTime.Night ? PaintoverTime.Day : paint.TimeOfDay + 1;
        if (Input.GetKeyDown(KeyCode.R)) paint.Weather = paint.Weather == PaintoverWeather.Snow ? PaintoverWeather.Clear : paint.Weather + 1;
        PaintoverCamera.SetInput("attack", Input.GetMouseButton(0) ? 1 : 0);
        for (int i = 0; i < Styles.Length; i++)
            if (Input.GetKeyDown(KeyCode.Alpha1 + i)) paint.Style = Styles[i];
    }
}
