import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.*;
import org.apache.hadoop.yarn.api.records.Resource;

/** One line of a scenario. */
final class Command {
  private static final Set<String> FIELDS = Set.of(("do properties scheduler name label exclusive "
      + "node rack healthy memory vcores app queue user priority attempts count nodes racks relax "
      + "add remove container").split(" "));

  private final JsonObject fields;
  private final List<String> extraResources;

  Command(JsonObject fields, List<String> extraResources) {
    this.fields = fields;
    this.extraResources = extraResources;
  }

  void checkFields() {
    for (Map.Entry<String, JsonElement> field : fields.entrySet()) {
      if (!FIELDS.contains(field.getKey()) && !extraResources.contains(field.getKey())) {
        throw new IllegalArgumentException("unknown field " + field.getKey());
      }
    }
  }

  boolean has(String key) {
    return fields.has(key);
  }

  String text(String key, String fallback) {
    return has(key) ? fields.get(key).getAsString() : fallback;
  }

  int number(String key, int fallback) {
    return has(key) ? fields.get(key).getAsInt() : fallback;
  }

  boolean flag(String key, boolean fallback) {
    return has(key) ? fields.get(key).getAsBoolean() : fallback;
  }

  List<String> texts(String key) {
    List<String> values = new ArrayList<>();
    if (has(key)) {
      fields.getAsJsonArray(key).forEach(value -> values.add(value.getAsString()));
    }
    return values;
  }

  Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>();
    if (has("properties")) {
      fields.getAsJsonObject("properties").entrySet()
          .forEach(entry -> properties.put(entry.getKey(), entry.getValue().getAsString()));
    }
    return properties;
  }

  Resource size() {
    Resource size = Resource.newInstance(number("memory", 1024), number("vcores", 1));
    for (String name : extraResources) {
      Reflect.call(size, "setResourceValue", name, (long) number(name, 0));
    }
    return size;
  }

  static <T> T need(T value, String what) {
    if (value == null) {
      throw new NoSuchElementException("no such " + what);
    }
    return value;
  }
}
