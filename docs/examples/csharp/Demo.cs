// From this folder: mcs -out:demo.exe Demo.cs Evenfall.cs && mono demo.exe
using System;
using System.Threading.Tasks;
using Evenfall;

static class Demo
{
    const string Claim = "key hidden-in well";

    class Line
    {
        public string speaker = "player";
        public string to, text;
        public string[] claims;
    }

    static void Main()
    {
        using (var world = new World("evenfall", "../tavern.yaml"))  // With "--db" and a file, saves are kept.
            Play(world).Wait();  // A game awaits, and never waits.
    }

    static async Task Play(World world)
    {
        await world.Call("subscribe", new { kinds = new[] { "belief" } });
        await world.Call("save", new { name = "slot 1" });
        await world.Call("say", new Line { to = "mara", text = "Try the well.", claims = new[] { Claim } });
        foreach (var notice in world.Poll())
            Console.WriteLine($"{notice["holder"]} {notice["change"]} {notice["claim"]}");
        await AskMara(world);

        var menu = (await world.Call("options", new { character = "player" }))["items"];
        foreach (var option in menu) Console.WriteLine($"> {option["text"]}");
        var choice = new { character = "player", action = menu[0]["action"], roles = menu[0]["roles"] };
        Console.WriteLine((await world.Call("act", choice))["text"]);

        foreach (var slot in (await world.Call("saves"))["items"])
        {
            Console.WriteLine($"Loading {slot["name"]}");
            await world.Call("load", new { name = slot["name"] });
        }
        await AskMara(world);

        try
        {
            await world.Call("character", new { character = "marra" });
        }
        catch (EvenfallException error)
        {
            Console.WriteLine($"{error.Kind}: {error.Message}");
        }
    }

    static async Task AskMara(World world)
    {
        var answer = await world.Call("holds", new { holder = "mara", claim = Claim });
        Console.WriteLine(answer["holds"].Bool ? "Mara knows." : "Mara has no idea.");
    }
}
