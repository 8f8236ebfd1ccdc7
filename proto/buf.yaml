version: v2
lint:
  use: [STANDARD, COMMENTS]
  except: [SERVICE_SUFFIX]
breaking:
  use: [FILE]
  # Version 0.1.0 had no options for Java. Drop this when the released protocol is renewed.
  except: [FILE_SAME_JAVA_PACKAGE, FILE_SAME_JAVA_MULTIPLE_FILES]
