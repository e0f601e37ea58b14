using System;
using System.Collections;
using System.Collections.Generic;
using System.Text.RegularExpressions;

namespace UnityEngine;

public static class JsonUtility
{
    /// <summary>As in Unity, it fills the public fields of serializable classes, and skips other keys.</summary>
    public static T FromJson<T>(string json)
    {
        var tokens = new Queue<string>();
        foreach (Match token in Regex.Matches(json, @"""(\\.|[^""\\])*""|[{}\[\]]|[\w.-]+"))
            tokens.Enqueue(token.Value);
        return (T)Read(tokens, typeof(T));
    }

    static object Read(Queue<string> tokens, Type type)
    {
        string token = tokens.Dequeue();
        if (token == "[")
        {
            var items = new ArrayList();
            while (tokens.Peek() != "]")
                items.Add(Read(tokens, type?.GetElementType()));
            tokens.Dequeue();
            return type == null ? null : items.ToArray(type.GetElementType());
        }
        if (token != "{")
            return token[0] == '"' ? Regex.Unescape(token.Substring(1, token.Length - 2)) : int.Parse(token);
        object value = type is { IsSerializable: true } ? Activator.CreateInstance(type) : null;
        while (tokens.Peek() != "}")
        {
            string key = (string)Read(tokens, null);
            var field = value?.GetType().GetField(key);
            object content = Read(tokens, field?.FieldType);
            field?.SetValue(value, content);
        }
        tokens.Dequeue();
        return value;
    }
}
